import Foundation
import Lab
import Testing

/// A cloned repository can hold any file, so nothing may be looked up in the working directory.
@Suite(
  .sideBySide,
  .enabled(if: Client.sanitizerReports == nil, "a debug build loads the toolchain's runtime"))
struct WorkingDirectoryTests {
  /// A user who calls the program by its bare name.
  private func client(of program: String) throws -> Client {
    var client = try Client().warm
    let directory = URL(fileURLWithPath: client.program[0]).deletingLastPathComponent().path
    client.environment["PATH"] = "\(directory):\(Command.searchPath)"
    client.environment["IPCURL_WARM_SECONDS"] = "1"
    client.program = ["env", program]
    return client
  }

  @Test(arguments: ["ipcurl", "ipcurl-warm"], [SIGQUIT, SIGSEGV])
  func crashRunsNoBacktracer(program: String, signal: Int32) throws {
    let server = try WebServer { _ in .stall }
    let client = try client(of: program).running(in: #"ulimit -c 0 && exec "$@""#)
    let script = try client.home.write("swift-backtrace", "#!/bin/sh\n: >\(client.home["ran"])\n")
    try #require(chmod(script, 0o755) == 0)
    let process = try client.command("-m", 10, server.url()).start()
    try #require(eventually { !server.requests.isEmpty })
    process.signal(signal)
    #expect(try process.wait().code == -Int(signal))
    #expect(!client.home.files().contains("ran"))
  }

  @Test(arguments: ["ipcurl", "ipcurl-warm"]) func noRelativePathIsTouched(program: String) throws {
    let server = try WebServer(tls: .valid)
    var client = try client(of: program)
    client.program = ["strace", "-f", "-e", "trace=%file", "-o", client.home["calls"], program]
    #expect(try client.fetch(server.url()).out == "ok")
    let calls = try client.home.read("calls").text
    let paths = calls.matches(of: /^\d+ +(\w+)\((?:AT_FDCWD, )?"([^"]*)"/.anchorsMatchLineEndings())
    // A worker asks of each argument whether it is a link to a descriptor.
    let relative = paths.filter { !$0.2.hasPrefix("/") && $0.2 != "." && $0.1 != "readlink" }
    #expect(paths.count > 10)
    #expect(relative.map(\.0) == [])
  }
}
