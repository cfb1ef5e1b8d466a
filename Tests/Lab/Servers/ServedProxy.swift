import Foundation

/// `ipcurl --serve-proxy`, from when it is ready until `stop()` or the end of this object.
package final class ServedProxy {
  package let url: String
  package let port: Int
  private let process: Subprocess
  private var isRunning = true

  package init(_ client: Client, port: Int = 0, _ arguments: any Arguments...) throws {
    var command = try client.command(
      "--cacert", Certificate.authority.file, "--serve-proxy", port,
      arguments.flatMap(\.rawArguments))
    command.limit = 600
    process = try command.start()
    url = try process.readLine()
    self.port = URL(string: url)?.port ?? 0
  }

  deinit { if isRunning { _ = try? stop() } }

  package var status: ProcessStatus { ProcessStatus(of: process.id) }

  package func stop() throws -> Outcome {
    isRunning = false
    process.signal(SIGTERM)
    return try process.wait()
  }

  /// A connection on which this has been sent.
  package func send(_ text: String) throws -> Wire {
    let wire = try Wire(to: port)
    wire.send(text)
    return wire
  }

  package func tunnel(to host: String, port: Int) throws -> Wire {
    let wire = try send("CONNECT \(host):\(port) HTTP/1.1\r\n\r\n")
    let head = wire.readHead()
    guard head.hasPrefix("HTTP/1.1 200") else {
      throw LabError("no tunnel: \(head) \(wire.readToEnd().text)")
    }
    return wire
  }

  /// Runs the system's curl through the proxy.
  package func curl(_ arguments: any Arguments...) throws -> Outcome {
    try Client(program: "curl").fetch("-x", url, arguments.flatMap(\.rawArguments))
  }
}
