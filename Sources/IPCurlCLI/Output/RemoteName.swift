import Base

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
    guard let rest = textAfterFileName(in: disposition) else { return nil }
    let quote = rest.first.flatMap { $0 == "\"" || $0 == "'" ? Bytes([$0]) : nil }
    let path = (quote.map { rest.dropping(1).upTo($0) } ?? rest.upTo(";").trimmed).fileName
    let name = path.cut(atLast: "\\")?.after ?? path
    guard !name.isEmpty, name != ".", name != ".." else { return nil }
    return Bytes(name.map { $0 < 0x20 || $0 == 0x7F ? 0x5F : $0 })
  }

  /// What follows the `filename=` that starts a parameter, and so is no part of another.
  private static func textAfterFileName(in disposition: Bytes) -> Bytes? {
    let text = disposition.lowercased
    var isQuoted = false
    for index in 0..<text.count {
      if text[index] == "\"" { isQuoted.toggle() }
      let startsParameter = index == 0 || text[index - 1] == ";" || text[index - 1].isSpace
      if startsParameter, !isQuoted, text.array[index...].starts(with: "filename=".utf8) {
        return disposition.dropping(index + 9)
      }
    }
    return nil
  }
}
