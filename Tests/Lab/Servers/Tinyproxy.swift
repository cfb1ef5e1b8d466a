/// A real tinyproxy, which resolves names by system DNS.
package struct Tinyproxy: Sendable {
  package let url: String
  private let daemon: Daemon

  package init() throws {
    let (port, directory) = (try Lab.freePort(), try Scratch())
    let configuration = try directory.write(
      "conf", "Port \(port)\nListen 127.0.0.1\nMaxClients 100\nLogLevel Error\n")
    daemon = try Daemon(
      server: ["tinyproxy", "-d", "-c", configuration], ports: [port], log: directory["log"])
    url = "http://127.0.0.1:\(port)"
  }

  package func stop() { daemon.stop() }
}
