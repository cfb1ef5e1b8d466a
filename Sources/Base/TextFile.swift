/// Reads text files as people save them: with a BOM, in UTF-16, with any line ends.
package enum TextFile {
  /// Far above any real config, hosts or cookie file, and low enough to refuse `/dev/zero`.
  package static let sizeLimit = 64 << 20

  /// The file's text with LF line ends. `purpose` names it in errors: "config file".
  package static func read(_ path: Bytes, purpose: String, code: Failure.Code = .readError)
    throws(Failure) -> Bytes
  {
    guard let text = decode(try bytes(path, purpose: purpose, code: code)) else {
      throw Failure(
        code, "The \(purpose) '\(path)' is not text: it holds NUL bytes or broken UTF-16")
    }
    return text
  }

  /// The file's bytes, untouched; `-` is standard input.
  package static func bytes(
    _ path: Bytes, purpose: String, code: Failure.Code = .readError, limit: Int = sizeLimit
  ) throws(Failure) -> Bytes {
    do {
      return try (path == "-" ? File.standardInput : File(path, .read)).readAll(limit: limit)
    } catch {
      let cause = error == .tooLarge ? "it is larger than \(limit >> 20) MiB" : error.description
      throw Failure(code, "Cannot read the \(purpose) '\(path)': \(cause)")
    }
  }

  /// `nil` if the bytes are not text. Text in a legacy encoding passes through as it is.
  package static func decode(_ raw: Bytes) -> Bytes? {
    var text: Bytes? = raw
    if raw.hasPrefix(Bytes([0xFF, 0xFE])) || (raw.at(0) != 0 && raw.at(1) == 0) {
      text = fromUTF16(raw, lowByte: 0)
    } else if raw.hasPrefix(Bytes([0xFE, 0xFF])) || (raw.at(0) == 0 && raw.at(1) != 0) {
      text = fromUTF16(raw, lowByte: 1)
    }
    guard var text, !text.array.contains(0) else { return nil }
    if text.array.contains(0x0D) {
      text = text.replacing("\r\n", with: "\n").replacing("\r", with: "\n")
    }
    // Joining files leaves a mark at the start of later lines too.
    let mark: Bytes = "\u{FEFF}"
    while let rest = text.removingPrefix(mark) { text = rest }
    return text.array.contains(0xEF) ? text.replacing("\n" + mark, with: "\n") : text
  }

  private static func fromUTF16(_ raw: Bytes, lowByte: Int) -> Bytes? {
    guard raw.count.isMultiple(of: 2) else { return nil }
    let units = stride(from: 0, to: raw.count, by: 2).lazy.map {
      UInt16(raw[$0 + lowByte]) | UInt16(raw[$0 + 1 - lowByte]) << 8
    }
    var text = Bytes()
    let broken = transcode(
      units.makeIterator(), from: UTF16.self, to: UTF8.self, stoppingOnError: true
    ) {
      text.append($0)
    }
    return broken ? nil : text
  }
}
