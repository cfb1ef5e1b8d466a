import Foundation

/// Names, ports and facts about the machine that all tests share.
package enum Lab {
  /// Where `scripts/isolate` has pointed the system's resolver; nil outside its namespaces.
  private static let nameServer = ProcessInfo.processInfo.environment["IPCURL_LAB_NAMESERVER"]
  private static let counter = Locked(0)
  private static let portsPerBlock = 100
  /// The sockets that reserve this lab's blocks of ports, and the ports that it has yet to give out.
  private static let ports = Locked<(reservations: [Socket], left: Range<Int>)>(([], 0..<0))
  private static let systemServer = Result {
    try nameServer.map { try DNSServer(Hijacker.lies(), address: $0, port: 53) }
  }

  /// Whether system DNS is ours, low ports are free, and mounts are private.
  package static var isIsolated: Bool { nameServer != nil }

  package static let hasIPv6 = (try? Socket.bind(to: "::1", port: 0)) != nil

  /// What the system's resolver answers from. It gives `Hijacker.address` for any name that a
  /// test has not set. All tests share it, so use a `uniqueName()`.
  package static func systemDNS() throws -> Zone {
    guard let server = try systemServer.get() else {
      throw LabError("system DNS is the lab's only under scripts/isolate")
    }
    return server.zone
  }

  /// A host that no other test uses, and that `Certificate.valid` covers.
  package static func uniqueName() -> String { "host-\(nextNumber()).lab.example" }

  /// A loopback address that no other test uses, for a server on a fixed port such as 443.
  package static func uniqueAddress() -> String {
    let number = nextNumber()
    return "127.44.\(number / 250 % 250).\(1 + number % 250)"
  }

  /// A port that is this caller's on every loopback address. It lies below the kernel's range
  /// for outgoing connections.
  package static func freePort() throws -> Int {
    while true {
      let port = try ports.update { ports in
        if ports.left.isEmpty {
          let (reservation, block) = try reserveBlock()
          ports = (ports.reservations + [reservation], block)
        }
        return ports.left.removeFirst()
      }
      if isUnused(port) { return port }
    }
  }

  /// An abstract Unix socket keeps other labs off the block. One for each port would slow the start
  /// of every program, which has to close them all.
  private static func reserveBlock() throws -> (Socket, Range<Int>) {
    for first in stride(from: 12000, to: 32000, by: portsPerBlock).shuffled() {
      let reservation = try Socket(family: AF_UNIX, type: SOCK_STREAM)
      let name =
        withUnsafeBytes(of: sa_family_t(AF_UNIX), Array.init) + "\0ipcurl-lab-\(first)".utf8
      let result = name.withUnsafeBytes {
        bind(
          reservation.descriptor, $0.bindMemory(to: sockaddr.self).baseAddress, socklen_t($0.count))
      }
      if result == 0 { return (reservation, first..<first + portsPerBlock) }
    }
    throw LabError("no free port")
  }

  private static func isUnused(_ port: Int) -> Bool {
    // Binding UDP as a trial could block the real server: a child that another thread is just
    // starting holds a copy of the socket until its exec. So read the kernel's table instead.
    let table = FileHandle(forReadingAtPath: "/proc/net/udp")?.readDataToEndOfFile() ?? Data()
    return table.range(of: Data(String(format: ":%04X ", port))) == nil
      && (try? Socket.bind(to: "127.0.0.1", port: port)) != nil
  }

  static func nextNumber() -> Int {
    counter.update {
      $0 += 1
      return $0
    }
  }
}
