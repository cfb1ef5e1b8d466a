import Foundation
import Lab
import Testing

/// Time in which ipcurl itself could not go on.
@Suite(.sideBySide) struct OwnDelayTests {
  static let bigSize = 24 << 20

  let resolver: MockResolver
  let server: WebServer
  let client: Client

  init() throws {
    resolver = try MockResolver()
    server = try WebServer(records: false) {
      $0.path == "/big" ? Reply(body: Data(count: Self.bigSize)) : .text("ok \($0.bodySize)")
    }
    client = try Client(resolver)
  }

  private var big: [String] { ["-o", "-", server.url("/big", host: "127.0.0.1")] }
  /// A shell command that ends once the other transfer has saved its page.
  private let awaitPage = "until [ -s page ]; do sleep 0.05; done"

  @Test func slowReaderPausesOnlyItsOwnTransfer() throws {
    resolver.zone.delay(by: 0.3)
    let outcome = try client.running(in: #""$@" | (\#(awaitPage); wc -c)"#)
      .fetch("-Z", "--no-fallback", big, "-o", "page", server.url())
    #expect(outcome.out == "\(Self.bigSize)\n" && outcome.err == "", "\(outcome)")
  }

  @Test func slowWriterPausesOnlyItsOwnTransfer() throws {
    resolver.zone.delay(by: 0.3)
    let upload = ["-T", "-", "-o", "-", server.url(host: "127.0.0.1")]
    let outcome = try client.running(in: #"(\#(awaitPage); echo data) | "$@""#)
      .fetch("-Z", "--no-fallback", upload, "-o", "page", server.url())
    #expect(outcome.out == "ok 5" && outcome.err == "", "\(outcome)")
  }

  @Test func slowReaderOfTheTraceStopsNothing() throws {
    let outcome = try client.running(in: #""$@" 2>&1 | (\#(awaitPage); tail -n 1)"#)
      .fetch("--trace", "%", "-d", String(repeating: "x", count: 50000), "-o", "page", server.url())
    #expect(outcome.out.hasPrefix("* Connection"), "\(outcome)")
  }

  @Test func pausedTransferHoldsLittleInMemory() throws {
    let nginx = try Network.shared().nginx
    try nginx.files.writeSparse("paused.bin", size: 300 << 20)
    let outcome = try client.withLittleMemory.running(in: #""$@" | (sleep 1; wc -c)"#)
      .fetch(nginx.url("/files/paused.bin"))
    #expect(outcome.out == "\(300 << 20)\n" && outcome.err == "", "\(outcome)")
  }

  @Test func outputKeepsItsOrderBehindASlowReader() throws {
    let outcome = try client.running(in: #""$@" 2>&1 | (sleep 0.5; tr -s '\0' x)"#)
      .fetch("-w", "<out>%{stderr}<err>", big, server.url(), "-c", "-")
    #expect(outcome.out.hasPrefix("x<out><err>ok 0<out><err># Netscape"), "\(outcome)")
  }

  /// Runs with stdout on a pipe that nobody reads, and `$!` as the command.
  private func stalled(then script: String) -> Client {
    client.running(in: #"mkfifo pipe; exec 3<>pipe; "$@" >pipe 3>&- & \#(script)"#)
  }

  @Test func oneSignalEndsAHalfDoneWrite() throws {
    let outcome = try stalled(then: "head -c 1 <&3; sleep 0.3; kill $!; wait $!").fetch(big)
    #expect(outcome.code == 128 + 15, "\(outcome)")
  }

  @Test func timeLimitEndsAHalfDoneWrite() throws {
    #expect(try stalled(then: "wait $!").fetch("-m", 1, big).code == 28)
  }

  @Test func timeLimitLosesNothingThatAReaderStillTakes() throws {
    let whole = try WebServer { _ in Reply(body: Data(count: 70000)) }
    let late = try client.running(in: #""$@" | (sleep 2.5; wc -c)"#).fetch("-m", 1, whole.url())
    #expect(late.out == "70000\n" && late.err == "", "\(late)")
    let endless = try WebServer { _ in
      .script { write in
        _ = write(Data("HTTP/1.1 200 OK\r\n\r\n") + Data(count: 500_000))
        Thread.sleep(forTimeInterval: 5)
      }
    }
    let reader = #"for _ in 1 2 3 4 5 6 7 8 9 10; do head -c 50000; sleep 0.3; done"#
    let slow = try client.running(in: #""$@" | (\#(reader)) | wc -c"#).fetch("-m", 1, endless.url())
    #expect(slow.out == "500000\n" && slow.mentions("(28)"), "\(slow)")
  }

  @Test(arguments: ["/big", "/files/short.bin"])
  func readerThatLeavesIsAWriteError(path: String) throws {
    let nginx = try Network.shared().nginx
    try nginx.files.writeSparse("short.bin", size: 200_000)
    let url = path == "/big" ? server.url(path) : nginx.url(path)
    let outcome = try stalled(then: "head -c 1 <&3; sleep 0.3; exec 3>&-; wait $!").fetch(url)
    #expect(outcome.code == 23 && outcome.mentions("Broken pipe"), "\(outcome)")
  }

  @Test func lateWriteErrorNamesItsOwnOutput() throws {
    let wordy = try WebServer { _ in
      .text("ok", headers: Array(repeating: "X: " + String(repeating: "a", count: 997), count: 90))
    }
    let outcome = try stalled(then: "\(awaitPage); exec 3>&-; wait $!").fetch(
      "-D", "-", "-o", "page", wordy.url())
    #expect(
      outcome.code == 23 && outcome.mentions("the headers") && !outcome.mentions("page"),
      "\(outcome)")
  }

  @Test func stoppedProcessBlamesNoResolver() throws {
    resolver.zone.delay(by: 0.3)
    let run = try client.command(
      "-sS", "--no-fallback", "--resolver-timeout", "1.5", server.url()
    ).start()
    #expect(eventually { !resolver.zone.lookups.isEmpty })
    run.signal(SIGSTOP)
    Thread.sleep(forTimeInterval: 2)
    run.signal(SIGCONT)
    let outcome = try run.wait()
    #expect(outcome.out == "ok 0" && outcome.err == "", "\(outcome)")
  }

  @Test(.systemStore) func manyTunnelsThroughAnHTTPSProxyKeepTheirAnswers() throws {
    let proxy = try Proxy(tls: TLS(.resolver))
    let secure = try WebServer(tls: .valid)
    var user = client
    user.program = try SystemStore(adding: .authority).wrapper + user.program
    let outcome = try user.run(
      "-sSZ", "--proxy", proxy.url, "--tunnel-ip", "-w", " %{dns_source}\n", "-o", "/dev/null",
      secure.url(host: "tunnel-[1-40].lab.example"))
    #expect(outcome.out == String(repeating: " httpdns\n", count: 40), "\(outcome)")
  }

  @Test(.systemStore) func httpsProxyIsStillVerified() throws {
    let store = try SystemStore(adding: .authority)
    var user = client
    user.program = store.wrapper + user.program
    let secure = try WebServer(tls: .valid)
    let stranger = try Proxy(tls: TLS(Certificate("127.0.0.1", issuer: .otherAuthority)))
    #expect(try user.run("--proxy", stranger.url, secure.url()).code == 60)
    let proxy = ["--proxy", try Proxy(tls: TLS(.resolver)).url]
    let other = Certificate.otherAuthority.file
    #expect(
      try user.run(proxy, "--proxy-cacert", other, "--proxy-capath", "/var", secure.url()).code
        == 60)
    #expect(try user.run(proxy, "--proxy-capath", "/var", secure.url()).code == 0)
    let refused = try user.run(proxy, WebServer(tls: TLS(.viaOtherAuthority)).url())
    #expect(refused.code == 60, "\(refused)")
    // A CA that is in the bundle alone serves the proxy and the server, as in curl.
    try FileManager.default.removeItem(atPath: store.directory[Certificate.authority.hashedName])
    #expect(try user.run(proxy, secure.url()).out == "ok")
  }
}
