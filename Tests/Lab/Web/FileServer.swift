import Foundation

/// Serves one file with ranges, and follows a script of faults and new versions.
///
///     let server = try FileServer([.cut(after: 40_000), .newVersion, .status(503)])
package final class FileServer: Sendable {
  /// What the next request gets. After the last step every request gets a good response.
  package enum Step: Sendable, Equatable {
    case good
    /// A good head, and the connection closes after this many bytes of the body.
    case cut(after: Int)
    /// The error page, with this status.
    case status(Int)
    case hangUp
    /// A 200 with the whole file.
    case ignoringRange
    /// A 206 with only this many bytes, which says so.
    case shortRange(Int)
    /// A 206 that starts one byte early, and says so.
    case wrongRange
    /// The file changes, and the next step applies.
    case newVersion
  }

  package enum Validator: Sendable, CaseIterable {
    case tag, weakTag, date, none

    func headers(ofVersion version: Int) -> [String] {
      switch self {
      case .tag: [#"ETag: "v\#(version)""#]
      case .weakTag: [#"ETag: W/"v""#]
      case .date: ["Last-Modified: 01 Jan \(2000 + version) 00:00:00 GMT"]
      case .none: []
      }
    }
  }

  package static let errorPage = Data("try later")

  private static let letters = Array("abcdefghijklmnopqrstuvwxyz".utf8)
  /// By version and size. Making a body costs more than the request for it.
  private static let bodies = Locked<[[Int]: Data]>([:])

  package let server: WebServer
  private let size: Int

  package init(_ steps: [Step], size: Int = 300_000, validator: Validator = .tag) throws {
    self.size = size
    let script = Locked((steps: steps[...], version: 0))
    server = try WebServer { request in
      let (step, version) = script.update { script in
        while script.steps.first == .newVersion {
          script.steps.removeFirst()
          script.version += 1
        }
        return (script.steps.popFirst() ?? .good, script.version)
      }
      return Self.reply(
        to: request, by: step, with: Self.body(ofVersion: version, size: size),
        headers: validator.headers(ofVersion: version))
    }
  }

  package var url: String { server.url("/file") }

  /// The first byte that each request has asked for.
  package var offsets: [Int] { server.requests.map { Self.offset(of: $0) ?? 0 } }

  package func body(_ version: Int = 0) -> Data { Self.body(ofVersion: version, size: size) }

  /// Its SHA-256 in hexadecimal.
  package func digest(_ version: Int = 0) throws -> String { try Self.digest(of: body(version)) }

  static func digest(of body: Data) throws -> String {
    var command = Command("sha256sum")
    command.input = .pipe(body)
    return String(try command.check().out.prefix(64))
  }

  /// Two versions differ in every byte, and no part looks like a nearby one. The last byte, which is
  /// `A` in version 0 and `B` in version 1, is the only capital letter.
  static func body(ofVersion version: Int, size: Int) -> Data {
    if let known = bodies.value[[version, size]] { return known }
    var bytes = [UInt8](repeating: UInt8(65 + version), count: size)
    bytes.withUnsafeMutableBufferPointer { bytes in
      // In a debug build, a loop over a range takes ten times as long.
      var index = 0
      while index < size - 1 {
        bytes[index] = letters[(index + index / 26 + index / 1009 + version) % 26]
        index += 1
      }
    }
    let body = Data(bytes)
    bodies.update { $0[[version, size]] = body }
    return body
  }

  private static func offset(of request: Request) -> Int? {
    request["Range"].flatMap { Int($0.dropFirst("bytes=".count).dropLast()) }
  }

  private static func reply(to request: Request, by step: Step, with body: Data, headers: [String])
    -> Reply
  {
    if case .status(let status) = step { return Reply(status: status, body: errorPage) }
    if step == .hangUp { return .hangUp }
    if let tag = request["If-None-Match"], headers.contains("ETag: \(tag)") {
      return Reply(status: 304, headers: headers)
    }
    var reply = Reply(headers: headers, body: body)
    if step != .ignoringRange, let asked = offset(of: request) {
      guard asked < body.count else {
        return Reply(
          status: 416, headers: ["Content-Range: bytes */\(body.count)"], body: errorPage)
      }
      let first = step == .wrongRange ? asked - 1 : asked
      let end =
        if case .shortRange(let count) = step { min(first + count, body.count) } else { body.count }
      let range = "Content-Range: bytes \(first)-\(end - 1)/\(body.count)"
      reply = Reply(status: 206, headers: headers + [range], body: body[first..<end])
    }
    guard case .cut(let count) = step else { return reply }
    let lines =
      ["HTTP/1.1 \(reply.status) Lab", "Content-Length: \(reply.body.count)", "Connection: close"]
      + reply.headers
    let sent = Data(lines.joined(separator: "\r\n") + "\r\n\r\n") + reply.body.prefix(count)
    return .script { _ = $0(sent) }
  }
}
