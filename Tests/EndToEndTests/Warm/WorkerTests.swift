import Foundation
import Lab
import Testing

/// Who reaches a worker, and how workers and their callers end.
@Suite(.sideBySide) struct WorkerTests {
  let server: WebServer
  var client: Client

  init() throws {
    server = try WebServer { $0.path == "/stall" ? .stall : .text("ok") }
    client = try Client(MockResolver()).warm
  }

  /// A call whose request the server has, and never answers.
  func stalledCall(_ flags: String...) throws -> Subprocess {
    let earlier = server.requests.count
    let process = try client.command("-sS", flags, server.url("/stall")).start()
    #expect(eventually { server.requests.count > earlier })
    return process
  }

  @Test func idleWorkerHoldsNothingOfTheCallers() throws {
    let flags = ["-o", "page", "-D", "head", "--stderr", "log", "-w", "done", "-T", "-"]
    #expect(try client.fetch(flags, server.url(), input: .pipe(Data("a"))).out == "done")
    let files = ProcessStatus(of: try #require(client.workers.first)).openFiles
    #expect(files.filter { $0.hasPrefix(client.home.path) } == [client.home["ipcurl"]])
    #expect(!files.contains { $0.hasPrefix("pipe:") }, "\(files)")
  }

  @Test(arguments: [SIGINT, SIGTERM, SIGHUP, SIGKILL])
  func signalEndsTheCallAsItEndsIpcurl(signal: Int32) throws {
    let process = try stalledCall("-c", "jar")
    process.signal(signal)
    let outcome = try process.wait()
    #expect(outcome.code == -Int(signal) && outcome.err == "", "\(outcome)")
    #expect(client.home.files().contains("jar") == [SIGINT, SIGTERM].contains(signal))
    #expect(eventually { server.connections.allSatisfy(\.isClosed) })
    #expect(try client.fetch(server.url()).out == "ok")
  }

  /// The stops stand for a busy machine, on which the worker gets a core and its caller does not.
  @Test func signalReachesAWorkerThatIsAheadOfItsCaller() throws {
    _ = try client.fetch(server.url())
    let worker = try #require(client.workers.first)
    kill(worker, SIGSTOP)
    let process = try client.command("-sS", "-c", "jar", server.url("/stall")).start()
    let caller = ProcessStatus(of: process.id)
    #expect(
      eventually { caller.state == "S" && caller.openFiles.contains { $0.hasPrefix("socket") } })
    process.signal(SIGSTOP)
    #expect(eventually { caller.state == "T" })
    kill(worker, SIGCONT)
    #expect(eventually { server.requests.count == 2 })
    process.signal(SIGINT)
    process.signal(SIGCONT)
    #expect(try process.wait().code == -Int(SIGINT) && client.home.files().contains("jar"))
  }

  @Test func controlZStopsTheWorkerToo() throws {
    let process = try stalledCall()
    let worker = ProcessStatus(of: try #require(client.workers.first))
    process.signal(SIGTSTP)
    #expect(eventually { worker.state == "T" })
    process.signal(SIGCONT)
    #expect(eventually { worker.state == "S" })
    process.signal(SIGKILL)
    #expect(try process.wait().code == -9)
  }

  @Test func killedWorkerGivesAnErrorAndNoSecondAttempt() throws {
    let process = try stalledCall("-d", "a")
    kill(try #require(client.workers.first), SIGKILL)
    let outcome = try process.wait()
    #expect(outcome.code == 111 && outcome.errorLines.count == 1 && outcome.mentions("worker"))
    #expect(try server.requests.count == 1 && client.workers.isEmpty)
  }

  @Test(arguments: [SIGKILL, SIGSTOP]) func deadOrStoppedIdleWorkerCostsNoCall(signal: Int32) throws
  {
    _ = try client.fetch(server.url())
    kill(try #require(client.workers.first), signal)
    #expect(try client.fetch("-d", "a", server.url()).out == "ok" && server.requests.count == 2)
  }

  @Test func stoppedWorkerDoesNotHoldUpACallThatFillsItsSocket() throws {
    _ = try client.fetch(server.url())
    kill(try #require(client.workers.first), SIGSTOP)
    let words = (1...5).flatMap { _ in ["-d", String(repeating: "a", count: 100_000)] }
    #expect(try client.fetch(words, server.url()).out == "ok" && server.requests.count == 2)
  }

  @Test func secretIsWipedFromTheFrontEndsArguments() throws {
    let process = try stalledCall("-u", "ada:hunter2")
    #expect(eventually { !ProcessStatus(of: process.id).commandLine.contains("hunter2") })
    process.signal(SIGKILL)
    _ = try process.wait()
  }

  @Test func callRunsAloneWhenAllWorkersAreBusy() throws {
    let processes = try (1...8).map { _ in try stalledCall() }
    #expect(try client.fetch(server.url()).out == "ok")
    #expect(try client.run("--warm-status").out.matches(of: /\d+ busy\n/).count == 8)
    for process in processes {
      process.signal(SIGKILL)
      _ = try process.wait()
    }
  }

  @Test(.isolated) func callerInAnotherNetworkGetsNothingOfThisOne() throws {
    #expect(try client.fetch("--ip", "127.0.0.1", server.url()).out == "ok")
    let outcome = try client.running(in: #"exec unshare --net "$@""#).fetch(
      "--ip", "127.0.0.1", server.url())
    #expect(outcome.code == 7 && server.requests.count == 1)
  }

  @Test(
    .isolated,
    arguments: [
      "exec setpriv --no-new-privs", "exec unshare --uts", "exec unshare --pid --fork",
      "ulimit -f 99; exec",
      "exec setpriv --bounding-set -net_raw", "exec nice", #"OPENSSL_CONF="$HOME/openssl.cnf""#,
      "IPCURL_WARM_SECONDS=0",
    ])
  func callerThatDiffersDoesNotReachTheWorker(prefix: String) throws {
    _ = try client.fetch(server.url())
    #expect(try client.running(in: prefix + #" "$@""#).fetch(server.url()).out == "ok")
    #expect(try client.fetch(server.url()).out == "ok" && server.connections.count == 2)
  }

  @Test(arguments: ["mkdir -m 755 ipcurl", "mkdir -m 700 real && ln -s real ipcurl"])
  func directoryThatIsNotPrivateIsNotUsed(setUp: String) throws {
    #expect(try client.running(in: setUp + #" && exec "$@""#).fetch(server.url()).out == "ok")
    #expect(try FileManager.default.contentsOfDirectory(atPath: client.home["ipcurl/"]).isEmpty)
    #expect(try client.run("--warm-status").mentions("yours alone"))
  }

  @Test mutating func poolIsUnderTheTemporaryDirectoryWithoutARuntimeOne() throws {
    client.environment["XDG_RUNTIME_DIR"] = nil
    client.environment["TMPDIR"] = client.home.path
    _ = try client.fetch(server.url())
    #expect(
      try client.workers.count == 1 && client.home.files().contains("ipcurl-\(geteuid())/locks"))
  }

  @Test mutating func workerEndsWhenIdleOrAskedTo() throws {
    _ = try client.fetch(server.url())
    let worker = ProcessStatus(of: try #require(client.workers.first))
    #expect(try client.run("--warm-stop").code == 0 && client.workers.isEmpty)
    #expect(eventually { worker.commandLine.isEmpty })
    client.environment["IPCURL_WARM_SECONDS"] = "0.2"
    _ = try client.fetch(server.url())
    #expect(eventually { server.connections.allSatisfy(\.isClosed) })
    #expect(try FileManager.default.contentsOfDirectory(atPath: client.home["ipcurl"]) == ["locks"])
  }

  @Test mutating func idleTimeMustBeANumber() throws {
    client.environment["IPCURL_WARM_SECONDS"] = "soon"
    let outcome = try client.fetch(server.url())
    #expect(outcome.code == 2 && outcome.mentions("IPCURL_WARM_SECONDS"))
  }

  @Test func ipcurlItselfStartsNoWorker() throws {
    #expect(try client.plain.fetch(server.url()).out == "ok" && client.workers.isEmpty)
  }

  @Test(.tags(.lengthy), .enabled(if: Client.sanitizerReports == nil))
  func memoryAndDescriptorsStayFlat() throws {
    let quick = try WebServer(records: false)
    func usage(after calls: Int) throws -> (memory: Double, descriptors: Int) {
      let loop =
        #"for n in $(seq \#(calls)); do "$@" -c jar -w $n "http://h$n.lab.example:\#(quick.port)/"; done"#
      var command = try client.running(in: loop).command("-s", "--ip", "127.0.0.1")
      command.limit = 200
      try command.check()
      let status = ProcessStatus(of: try #require(client.workers.first))
      return (status.peakMemory, status.descriptorCount)
    }
    let (early, late) = (try usage(after: 300), try usage(after: 1500))
    #expect(late.memory - early.memory < 1 && late.descriptors < 30)
  }
}
