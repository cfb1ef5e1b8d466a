import CSystem

protocol JSONTokenReceiver: AnyObject {
  func add(_ token: JSONToken)
  /// If so, it gets neither the key nor the tokens of its value.
  func skipsMember(_ name: String) -> Bool
}

/// One piece of a JSON text, as YAJL reads it.
enum JSONToken {
  case scalar(JSON)
  case objectStart, arrayStart
  case key(String)
  /// Of the innermost object or array.
  case end

  /// Passes on each token of the text, and returns whether the text is one JSON value. It keeps no
  /// token, so it needs little memory for any text.
  static func read(_ text: Bytes, into receiver: any JSONTokenReceiver) -> Bool {
    // YAJL overlooks an unclosed string after the value, unless a line end makes it invalid.
    let input = replacingLoneSurrogates(in: text + "\n")
    var relay = Relay(receiver: receiver)
    return withUnsafePointer(to: callbacks) { callbacks in
      withUnsafeMutablePointer(to: &relay) { relay in
        let parser = yajl_alloc(callbacks, nil, relay)
        defer { yajl_free(parser) }
        return yajl_parse(parser, input.array, input.count) == yajl_status_ok
          && yajl_complete_parse(parser) == yajl_status_ok
      }
    }
  }

  private struct Relay {
    let receiver: any JSONTokenReceiver
    /// While a value is skipped, the containers that are open within it.
    var skippedDepth: Int?
  }

  private static var callbacks: yajl_callbacks {
    yajl_callbacks(
      yajl_null: { JSONToken.pass(.scalar(.null), to: $0) },
      yajl_boolean: { context, value in JSONToken.pass(.scalar(.bool(value != 0)), to: context) },
      yajl_integer: nil, yajl_double: nil,
      yajl_number: { context, start, count in
        JSONToken.pass(.number(String(start, count)), to: context)
      },
      yajl_string: { context, start, count in
        JSONToken.pass(.scalar(.string(String(start, count))), to: context)
      },
      yajl_start_map: { JSONToken.pass(.objectStart, opening: 1, to: $0) },
      yajl_map_key: { context, start, count in
        JSONToken.pass(.key(String(start, count)), to: context)
      },
      yajl_end_map: { JSONToken.pass(.end, opening: -1, to: $0) },
      yajl_start_array: { JSONToken.pass(.arrayStart, opening: 1, to: $0) },
      yajl_end_array: { JSONToken.pass(.end, opening: -1, to: $0) })
  }

  private static func number(_ text: String) -> JSONToken {
    .scalar(Int(text).map(JSON.integer) ?? .number(text))
  }

  /// Makes no token of a value that is skipped. Returns what tells YAJL to go on.
  private static func pass(
    _ token: @autoclosure () -> JSONToken, opening: Int = 0, to context: UnsafeMutableRawPointer?
  ) -> Int32 {
    guard let relay = context?.assumingMemoryBound(to: Relay.self) else { return 0 }
    if let depth = relay.pointee.skippedDepth {
      relay.pointee.skippedDepth = depth + opening == 0 ? nil : depth + opening
      return 1
    }
    let made = token()
    if case .key(let name) = made, relay.pointee.receiver.skipsMember(name) {
      relay.pointee.skippedDepth = 0
    } else {
      relay.pointee.receiver.add(made)
    }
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

extension String {
  fileprivate init(_ start: UnsafeRawPointer?, _ count: Int) {
    self.init(decoding: UnsafeRawBufferPointer(start: start, count: count), as: UTF8.self)
  }
}
