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
    _ path: Bytes, purpose: String, code: Failure.Code = .readError, limit: Int = sizeLimit,
    adviceIfTooLarge: String? = nil
  ) throws(Failure) -> Bytes {
    do {
      return try (path == "-" ? File.standardInput : File(path, .read)).readAll(limit: limit)
    } catch {
      let cause = error == .tooLarge ? "it is larger than \(limit >> 20) MiB" : error.description
      let advice =
        [.tooLarge, .noMemory].contains(error) ? adviceIfTooLarge.map { "; \($0)" } : nil
      throw Failure(code, "Cannot read the \(purpose) '\(path)': \(cause)\(advice ?? "")")
    }
  }

  /// `nil` if the bytes are not text. Text in a legacy encoding passes through as it is.
  package static func decode(_ raw: Bytes) -> Bytes? {
    let converted = utf16HighByte(of: raw).map { convertUTF16(raw, highByte: $0) } ?? raw
    guard var text = converted, !text.array.contains(0) else { return nil }
    if text.array.contains(0x0D) {
      text = text.replacing("\r\n", with: "\n").replacing("\r", with: "\n")
    }
    // Joining files leaves a mark at the start of later lines too.
    let mark: Bytes = "\u{FEFF}"
    while let rest = text.removingPrefix(mark) { text = rest }
    return text.array.contains(0xEF) ? text.replacing("\n" + mark, with: "\n") : text
  }

  /// UTF-16 starts with a byte order mark, or with an ASCII character and so with one zero byte.
  /// The result is the place of the high byte in each pair, or `nil` for other text.
  package static func utf16HighByte(of raw: Bytes) -> Int? {
    switch (raw.at(0), raw.at(1)) {
    case (0xFF?, 0xFE?), (_?, 0?): 1
    case (0xFE?, 0xFF?), (0?, _): 0
    default: nil
    }
  }

  /// `nil` if the bytes are not valid UTF-16. iconv would load its converter from the host.
  private static func convertUTF16(_ raw: Bytes, highByte: Int) -> Bytes? {
    guard raw.count.isMultiple(of: 2) else { return nil }
    let units = stride(from: 0, to: raw.count, by: 2).lazy.map {
      UInt16(raw[$0 + highByte]) << 8 | UInt16(raw[$0 + 1 - highByte])
    }
    var text = Bytes()
    let isBroken = transcode(
      units.makeIterator(), from: UTF16.self, to: UTF8.self, stoppingOnError: true
    ) { text.append($0) }
    return isBroken ? nil : text
  }
}
