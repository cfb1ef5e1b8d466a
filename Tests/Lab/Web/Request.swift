import Foundation

/// An HTTP/1.1 request as a mock server received it.
package struct Request: Sendable {
  /// The request line and the headers, byte for byte, without the blank line.
  package let head: Data
  package let method: String
  package let target: String
  package let headers: [(name: String, value: String)]
  /// With any chunked encoding removed.
  package internal(set) var body = Data()
  /// Counted even where the body is not kept.
  package internal(set) var bodySize = 0

  /// A header's value, or nil. Repeats are joined by a comma.
  package subscript(header: String) -> String? {
    let values = headers.filter { $0.name.lowercased() == header.lowercased() }.map(\.value)
    return values.isEmpty ? nil : values.joined(separator: ", ")
  }

  package var path: String { String(target.prefix { $0 != "?" }) }

  /// The query's parameters, decoded.
  package var query: [String: String] {
    var parameters: [String: String] = [:]
    for pair in target.drop(while: { $0 != "?" }).dropFirst().split(separator: "&") {
      let name = pair.prefix { $0 != "=" }
      parameters[String(name)] = pair.dropFirst(name.count + 1).removingPercentEncoding
    }
    return parameters
  }

  /// Reads up to the body.
  init?(from stream: Stream) {
    guard let head = stream.read(until: "\r\n\r\n") else { return nil }
    let lines = head.text.components(separatedBy: "\r\n")
    let words = lines[0].components(separatedBy: " ")
    guard words.count == 3 else { return nil }
    (self.head, method, target) = (head, words[0], words[1])
    headers = lines.dropFirst().map { line in
      let name = line.prefix { $0 != ":" }
      return (String(name), line.dropFirst(name.count + 1).trimmingCharacters(in: .whitespaces))
    }
  }

  /// False if the connection ended before the body did.
  mutating func readBody(from stream: Stream, keeping: Bool) -> Bool {
    if self["Expect"]?.lowercased() == "100-continue" {
      stream.write(Data("HTTP/1.1 100 Continue\r\n\r\n"))
    }
    guard self["Transfer-Encoding"]?.lowercased() == "chunked" else {
      return read(self["Content-Length"].flatMap { Int($0) } ?? 0, from: stream, keeping: keeping)
    }
    while let size = stream.read(until: "\r\n").flatMap({ Int($0.text, radix: 16) }),
      read(size, from: stream, keeping: keeping), stream.read(until: "\r\n") != nil
    {
      if size == 0 { return true }
    }
    return false
  }

  private mutating func read(_ count: Int, from stream: Stream, keeping: Bool) -> Bool {
    let end = bodySize + count
    while bodySize < end {
      guard let piece = stream.read(upTo: end - bodySize) else { return false }
      bodySize += piece.count
      if keeping { body.append(piece) }
    }
    return true
  }
}
