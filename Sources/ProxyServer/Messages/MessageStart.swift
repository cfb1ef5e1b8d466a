import Base
import Curl

/// Rewrites the start of a message that curl would accept and http-parser would not. A `MessageReader`
/// holds the bytes back until one of these gives a result.
enum MessageStart {
  /// Far longer than any registered method.
  private static let methodLimit = 64

  /// The request with a method that the library knows, and its own. `nil` while the method has not ended.
  static func request(_ bytes: Bytes) throws(MessageReader.Fault) -> (text: Bytes, method: Bytes)? {
    let line = Bytes(bytes.array.drop { $0 == "\r" || $0 == "\n" })
    let method = line.upTo(" ")
    guard line.isEmpty || (method.isToken && method.count <= methodLimit) else { throw .notHTTP }
    guard line.count > method.count else { return nil }
    // Only CONNECT changes how the rest is read.
    return (method == "CONNECT" ? line : "POST" + line.dropping(method.count), method)
  }

  /// Throws as soon as the bytes cannot be the start of a response.
  static func checkResponse(_ bytes: Bytes) throws(MessageReader.Fault) {
    guard Bytes("http/").hasPrefix(bytes.taking(5).lowercased) else { throw .notHTTP }
  }

  /// Where the empty line after a head ends, if it ends at or after that offset.
  static func endOfHead(in bytes: Bytes, from start: Int) -> Int? {
    let endings: [Bytes] = ["\n\r\n", "\n\n"]
    return endings.compactMap { ending in
      bytes.offset(of: ending, from: max(0, start - 2)).map { $0 + ending.count }
    }.min()
  }

  /// A response's head as RFC 9112 lets a proxy mend it: without folds, spaces before a colon, control
  /// characters and lines that are no header, and with at most one way to find the body's end.
  static func mended(responseHead head: Bytes) throws(MessageReader.Fault) -> Bytes {
    let text = head.replacing("\r\n", with: "\n")
    // curl takes such a line for the end of the head.
    guard !text.includes("\n\r") else { throw .malformed("a line starts with a carriage return") }
    // Nothing is folded into the status line, where it could hide the body's length.
    let (status, fields) = text.cut(at: "\n") ?? (text, "")
    let unfolded = fields.replacing("\n ", with: " ").replacing("\n\t", with: " ")
    let lines = ([status] + unfolded.fields("\n")).map { line in
      Bytes(line.map { $0 < 0x20 && $0 != "\t" || $0 == 0x7F ? 0x20 : $0 })
    }
    var headers = lines.dropFirst().compactMap { $0.cut(at: ":") }
      .map { Header(name: $0.before.trimmed, value: $0.after.trimmed) }.filter(\.name.isToken)
    headers.removeAll {
      $0.name.equalsIgnoringCase("Transfer-Encoding")
        && ["", "identity", "none"].contains($0.value.lowercased)
    }
    let stated = headers.values("Content-Length").flatMap { $0.fields(",") }.map(\.trimmed)
    let lengths = stated.filter { !$0.isEmpty }
    let isCoded = !headers.values("Transfer-Encoding").isEmpty
    // Lengths that differ stay, and the library refuses them.
    if !lengths.isEmpty, isCoded || (stated.count > 1 && lengths.uniqued.count == 1) {
      headers.removeAll { $0.name.equalsIgnoringCase("Content-Length") }
      // A server that is unsure of the body's end gets no further request on this connection.
      headers.append(
        isCoded
          ? Header(name: "Connection", value: "close")
          : Header(name: "Content-Length", value: lengths[0]))
    }
    let version = lines[0].upTo(" ")
    let statusLine: Bytes =
      "HTTP/\(version.hasSuffix("1.0") ? "1.0" : "1.1") \(lines[0].dropping(version.count).trimmed)"
    return ([statusLine] + headers.map(\.line)).asHead
  }
}
