import CSystem

/// One piece of a JSON text, as YAJL reads it.
enum JSONToken {
  case scalar(JSON)
  case objectStart, arrayStart
  case key(Bytes)
  /// Of the innermost object or array.
  case end

  private typealias Receiver = (JSONToken) -> Void

  /// Passes on each token of the text, and returns whether the text is one JSON value. It keeps no
  /// token, so it needs little memory for any text.
  static func read(_ text: Bytes, into receive: @escaping (JSONToken) -> Void) -> Bool {
    // YAJL overlooks an unclosed string after the value, unless a line end makes it invalid.
    let input = replacingLoneSurrogates(in: text + "\n")
    return withUnsafePointer(to: callbacks) { callbacks in
      withUnsafePointer(to: receive) { receiver in
        let parser = yajl_alloc(callbacks, nil, UnsafeMutableRawPointer(mutating: receiver))
        defer { yajl_free(parser) }
        return yajl_parse(parser, input.array, input.count) == yajl_status_ok
          && yajl_complete_parse(parser) == yajl_status_ok
      }
    }
  }

  private static var callbacks: yajl_callbacks {
    yajl_callbacks(
      yajl_null: { JSONToken.scalar(.null).pass(to: $0) },
      yajl_boolean: { JSONToken.scalar(.bool($1 != 0)).pass(to: $0) },
      yajl_integer: nil, yajl_double: nil,
      yajl_number: {
        let text = String(decoding: UnsafeRawBufferPointer(start: $1, count: $2), as: UTF8.self)
        return JSONToken.scalar(Int(text).map(JSON.integer) ?? .number(text)).pass(to: $0)
      },
      yajl_string: {
        let text = String(decoding: UnsafeRawBufferPointer(start: $1, count: $2), as: UTF8.self)
        return JSONToken.scalar(.string(text)).pass(to: $0)
      },
      yajl_start_map: { JSONToken.objectStart.pass(to: $0) },
      yajl_map_key: {
        JSONToken.key(Bytes(UnsafeRawBufferPointer(start: $1, count: $2))).pass(to: $0)
      },
      yajl_end_map: { JSONToken.end.pass(to: $0) },
      yajl_start_array: { JSONToken.arrayStart.pass(to: $0) },
      yajl_end_array: { JSONToken.end.pass(to: $0) })
  }

  /// Returns what tells YAJL to go on.
  private func pass(to receiver: UnsafeMutableRawPointer?) -> Int32 {
    receiver?.assumingMemoryBound(to: Receiver.self).pointee(self)
    return 1
  }

  /// JSON allows half of a surrogate pair, as in a cut emoji. YAJL would drop the byte after it, and could
  /// then read past the string's end. So each half becomes U+FFFD.
  private static func replacingLoneSurrogates(in original: Bytes) -> Bytes {
    func escapedUnit(at offset: Int) -> UInt16 {
      guard original.has("\\", at: offset), original.has("u", at: offset + 1) else { return 0 }
      return UInt16(Bytes(original.array.dropFirst(offset + 2).prefix(4)).string, radix: 16) ?? 0
    }
    var text = original
    var position = 0
    while let escape = original.offset(of: "\\", from: position) {
      let unit = escapedUnit(at: escape)
      let isPair =
        UTF16.isLeadSurrogate(unit) && UTF16.isTrailSurrogate(escapedUnit(at: escape + 6))
      if UTF16.isSurrogate(unit), !isPair {
        text.array.replaceSubrange(escape + 2..<escape + 6, with: "fffd".utf8)
      }
      position = escape + (isPair ? 12 : 2)
    }
    return text
  }
}
