import Foundation

/// One file on several addresses of one host, each with its own speed, version and fault. The addresses
/// are 127.0.0.1, 127.0.0.2 and so on, and `resolver` gives them in that order.
///
///     let edges = try Edges([Edge(fault: .dying(after: 1000)), Edge(rate: 1 << 20)])
package final class Edges: Sendable {
  package let size: Int
  package let resolver: MockResolver
  package let servers: [WebServer]
  /// The behaviour of each, which a test may change.
  package let edges: Locked<[Edge]>
  /// If it gives a reply, the request gets that.
  package let gate = Locked<@Sendable (Request) -> Reply?>({ _ in nil })
  private let traffic: [Locked<Traffic>]

  private struct Traffic {
    var sent = 0
    var open = 0
    var mostOpen = 0
    /// When the bytes so far will have taken as long as the rate demands.
    var busyUntil = Date.distantPast
  }

  package init(
    _ edges: [Edge], size: Int = 1 << 20, tls: TLS? = nil, addresses: [String]? = nil,
    port: Int? = nil
  ) throws {
    self.size = size
    self.edges = Locked(edges)
    traffic = edges.map { _ in Locked(Traffic()) }
    let addresses = addresses ?? edges.indices.map { "127.0.0.\($0 + 1)" }
    resolver = try MockResolver(zone: Zone(["*": addresses]))
    let port = try port ?? Lab.freePort()
    for edge in edges { _ = FileServer.body(ofVersion: edge.version, size: size) }
    servers = try addresses.indices.map { [edges = self.edges, gate, traffic] index in
      try WebServer(tls: tls, address: addresses[index], port: port) { request in
        gate.value(request)
          ?? Self.reply(to: request, as: edges.value[index], size: size, traffic: traffic[index])
      }
    }
  }

  package func url(_ path: String = "/file") -> String { servers[0].url(path) }

  package func body(_ version: Int = 0) -> Data { FileServer.body(ofVersion: version, size: size) }

  /// Its SHA-256 in hexadecimal.
  package func digest(_ version: Int = 0) throws -> String {
    try FileServer.digest(of: body(version))
  }

  package var requests: [Request] { servers.flatMap(\.requests) }

  /// The bytes of bodies that each has written.
  package var sent: [Int] { traffic.map(\.value.sent) }

  /// The most responses that each has had under way at once.
  package var mostOpen: [Int] { traffic.map(\.value.mostOpen) }

  private static func reply(to request: Request, as edge: Edge, size: Int, traffic: Locked<Traffic>)
    -> Reply
  {
    var headers = edge.validator.headers(ofVersion: edge.version) + edge.headers
    if let tag = request["If-None-Match"], headers.contains("ETag: \(tag)") {
      return Reply(status: 304, headers: headers)
    }
    if case .status(let status) = edge.fault { return .text("no", status: status) }
    if edge.fault == .oneConnection, traffic.value.open > 0 { return .text("busy", status: 429) }
    if case .dying(let count) = edge.fault, traffic.value.sent >= count { return .hangUp }
    var range = 0..<size
    let asked =
      edge.fault == .ignoringRange ? nil : request["Range"]?.wholeMatch(of: /bytes=(\d+)-(\d*)/)
    if let asked, let first = Int(asked.1) {
      guard first < size else { return .text("no", status: 416) }
      let start = edge.fault == .wrongRange ? max(0, first - 1) : first
      range = start..<min(size, (Int(asked.2) ?? size) + 1)
      if case .shortRanges(let count) = edge.fault { range = range.prefix(count) }
      headers.append("Content-Range: bytes \(range.lowerBound)-\(range.upperBound - 1)/\(size)")
    }
    if edge.fault == .overrunning, asked != nil {
      range = 0..<size
    } else if edge.statesSize {
      headers.append("Content-Length: \(range.count)")
    }
    let lines = ["HTTP/1.1 \(asked == nil ? 200 : 206) Lab", "Connection: close"] + headers
    let body = FileServer.body(ofVersion: edge.version, size: size)[range]
    traffic.update {
      $0.open += 1
      $0.mostOpen = max($0.mostOpen, $0.open)
    }
    return .script { write in
      defer { traffic.update { $0.open -= 1 } }
      guard write(Data(lines.joined(separator: "\r\n") + "\r\n\r\n")) else { return }
      send(body, as: edge, traffic: traffic, with: write)
    }
  }

  private static func send(
    _ body: Data, as edge: Edge, traffic: Locked<Traffic>, with write: Reply.Writer
  ) {
    let pace = edge.limitsEachConnection ? Locked(Traffic()) : traffic
    var rest = body
    switch edge.fault {
    case .cutting(let count), .stalling(let count): rest = rest.prefix(count)
    default: break
    }
    while !rest.isEmpty {
      if case .dying(let count) = edge.fault, traffic.value.sent >= count { return }
      let piece = rest.prefix(edge.rate.map { max(1024, $0 / 64) } ?? 65536)
      if let rate = edge.rate {
        let end = pace.update {
          // A thread that has woken late makes up for it, so that the rate holds on a busy machine.
          $0.busyUntil = max($0.busyUntil, Date() - 0.02) + Double(piece.count) / Double(rate)
          return $0.busyUntil
        }
        Thread.sleep(until: end)
      }
      // It counts first, because the client may have ended by the time that the write returns.
      traffic.update { $0.sent += piece.count }
      guard write(piece) else { return traffic.update { $0.sent -= piece.count } }
      rest = rest.dropFirst(piece.count)
    }
    if case .stalling(let count) = edge.fault, count < body.count {
      Thread.sleep(forTimeInterval: 60)
    }
  }
}

/// How one address of `Edges` behaves.
package struct Edge: Sendable {
  package enum Fault: Sendable, Equatable {
    /// Each response breaks off after this many bytes.
    case cutting(after: Int)
    /// Each response falls silent after this many bytes.
    case stalling(after: Int)
    /// It breaks off for good once it has sent this many bytes in all.
    case dying(after: Int)
    case status(Int)
    case ignoringRange
    /// A range starts one byte early, and says so.
    case wrongRange
    /// A range has at most this many bytes, and says so.
    case shortRanges(Int)
    /// A range is said to be the one that was asked for, and is the whole file.
    case overrunning
    /// A second request gets 429.
    case oneConnection
  }

  /// In bytes a second.
  package var rate: Int?
  package var limitsEachConnection: Bool
  package var version: Int
  package var validator: FileServer.Validator
  package var fault: Fault?
  package var statesSize: Bool
  package var headers: [String]

  package init(
    rate: Int? = nil, limitsEachConnection: Bool = false, version: Int = 0,
    validator: FileServer.Validator = .tag, fault: Fault? = nil, statesSize: Bool = true,
    headers: [String] = []
  ) {
    self.rate = rate
    self.limitsEachConnection = limitsEachConnection
    self.version = version
    self.validator = validator
    self.fault = fault
    self.statesSize = statesSize
    self.headers = headers
  }
}
