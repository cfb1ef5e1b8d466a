import Base
import Curl

/// The name that `-O` and `-J` give a file. It never has a directory, so that the server cannot
/// choose one.
enum RemoteName {
  /// The last segment that is not empty, as in curl 8.
  static func name(inPath path: Bytes) -> Bytes {
    let name = path.array.split { $0 == "/" || $0 == "\\" }.last.map(Bytes.init)
    guard let name, name != ".", name != ".." else { return "curl_response" }
    return name
  }

  static func name(inDisposition disposition: Bytes) -> Bytes? {
    value(of: "filename", in: disposition).flatMap(lastPart)
  }

  /// From `filename*`, which is `CHARSET'LANGUAGE'NAME` with the name percent-encoded (RFC 8187).
  static func encodedName(inDisposition disposition: Bytes) -> Bytes? {
    guard let (charset, rest) = value(of: "filename*", in: disposition)?.cut(at: "'"),
      let name = rest.cut(at: "'").map({ Libcurl.unescape($0.after) })
    else { return nil }
    let text: Bytes? =
      switch charset.lowercased {
      case "utf-8": name.isUTF8 ? name : nil
      case "iso-8859-1": Bytes(String(name.map { Character(Unicode.Scalar($0)) }))
      default: nil
      }
    return text.flatMap(lastPart)
  }

  private static func lastPart(of path: Bytes) -> Bytes? {
    let name = path.fileName.cut(atLast: "\\")?.after ?? path.fileName
    guard !name.isEmpty, name != ".", name != ".." else { return nil }
    return Bytes(name.map { $0 < 0x20 || $0 == 0x7F ? 0x5F : $0 })
  }

  /// Of the `NAME=` that starts a parameter, and so is no part of another.
  private static func value(of name: Bytes, in disposition: Bytes) -> Bytes? {
    let text = disposition.lowercased
    let start = name + "="
    var isQuoted = false
    for index in 0..<text.count {
      if text[index] == "\"" { isQuoted.toggle() }
      let startsParameter = index == 0 || text[index - 1] == ";" || text[index - 1].isSpace
      guard startsParameter, !isQuoted, text.array[index...].starts(with: start) else { continue }
      let rest = disposition.dropping(index + start.count)
      let quote = rest.first.flatMap { $0 == "\"" || $0 == "'" ? Bytes([$0]) : nil }
      return quote.map { rest.dropping(1).upTo($0) } ?? rest.upTo(";").trimmed
    }
    return nil
  }
}
