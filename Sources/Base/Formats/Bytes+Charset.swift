import CSystem

extension Bytes {
  package var isUTF8: Bool { String(validating: array, as: UTF8.self) != nil }

  /// The text in UTF-8, as far as it is valid in that charset. `nil` if there is no converter for it.
  package func decoded(from charset: Bytes) -> (text: Bytes, isWhole: Bool)? {
    // The static build would load the host's converter, and with it a second C library. A name such as
    // `gbk//IGNORE` would make iconv skip what is invalid.
    guard Process.staticLibraries == nil, !charset.isEmpty, !charset.includes("/"),
      let converter = charset.withCString({ iconv_open("UTF-8", $0) }),
      Int(bitPattern: converter) != -1
    else { return nil }
    defer { iconv_close(converter) }
    var input = array
    var unread = count
    let text = input.withUnsafeMutableBytes { input in
      Bytes(upTo: 4 * count) { output in
        var source = input.baseAddress?.assumingMemoryBound(to: CChar.self)
        var target = output.baseAddress?.assumingMemoryBound(to: CChar.self)
        var room = output.count
        iconv(converter, &source, &unread, &target, &room)
        // Some converters hold a letter back, in case an accent follows.
        iconv(converter, nil, nil, &target, &room)
        return output.count - room
      }
    }
    return text.map { ($0, unread == 0) }
  }
}
