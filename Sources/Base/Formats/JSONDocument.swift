import CSystem

/// Any JSON text, as Jansson has parsed it, for exact comparisons.
///
/// Unlike `JSON` it makes no copy of the tree, takes any value at the top, and compares strings
/// byte for byte.
package final class JSONDocument {
  /// One step from a value to a value within it.
  package enum Step: Equatable, Sendable {
    case member(Bytes)
    case element(Int)
  }

  /// A value within a document, which it keeps alive.
  package struct Value {
    fileprivate let node: UnsafeMutablePointer<json_t>
    fileprivate let document: JSONDocument

    /// `nil` unless it is a string.
    package var string: Bytes? {
      json_string_value(node).map {
        Bytes(UnsafeRawBufferPointer(start: $0, count: json_string_length(node)))
      }
    }

    /// The value as JSON on one line.
    package var text: Bytes {
      let precision = 15 << 11
      guard let text = json_dumps(node, Int(JSON_ENCODE_ANY | JSON_COMPACT) | precision) else {
        return ""
      }
      defer { free(text) }
      return Bytes(cString: text)
    }

    /// `nil` if that cannot be told, because a whole number in them has more than 64 bits.
    package func isEqual(to other: Value) -> Bool? {
      let types = [node.pointee.type, other.node.pointee.type]
      let isMixed = types.contains(JSON_INTEGER) && types.contains(JSON_REAL)
      let isEqual =
        isMixed
        ? json_number_value(node) == json_number_value(other.node)
        : json_equal(node, other.node) != 0
      let mayBeRounded = isMixed || document.hasRoundedNumbers || other.document.hasRoundedNumbers
      guard isEqual, mayBeRounded, Self.holdsLargeNumber(node) else { return isEqual }
      return nil
    }

    /// A `Double` holds every whole number below 2 to the 53rd exactly.
    private static func holdsLargeNumber(_ node: UnsafeMutablePointer<json_t>?) -> Bool {
      var cursor = json_object_iter(node)
      while cursor != nil {
        if holdsLargeNumber(json_object_iter_value(cursor)) { return true }
        cursor = json_object_iter_next(node, cursor)
      }
      return json_number_value(node).magnitude >= 0x1p53
        || (0..<json_array_size(node)).contains { holdsLargeNumber(json_array_get(node, $0)) }
    }
  }

  private let root: UnsafeMutablePointer<json_t>
  /// A whole number was too large for Jansson, so all have been read as `Double`.
  private let hasRoundedNumbers: Bool

  /// `nil` if the text is not JSON.
  package init?(parsing text: Bytes) {
    var error = json_error_t()
    func load(_ flags: Int32) -> UnsafeMutablePointer<json_t>? {
      text.array.withUnsafeBytes { buffer in
        json_loadb(
          buffer.bindMemory(to: CChar.self).baseAddress, buffer.count,
          Int(JSON_DECODE_ANY | JSON_ALLOW_NUL | flags), &error)
      }
    }
    var parsed = load(0)
    hasRoundedNumbers = parsed == nil && json_error_code(&error) == json_error_numeric_overflow
    if hasRoundedNumbers { parsed = load(JSON_DECODE_INT_AS_REAL) }
    guard let parsed else { return nil }
    root = parsed
  }

  deinit { json_decref(root) }

  /// `nil` if there is no such value. An empty path is the whole document.
  package func value(at path: [Step]) -> Value? {
    var node: UnsafeMutablePointer<json_t>? = root
    for step in path {
      switch step {
      case .member(let name): node = name.withCString { json_object_getn(node, $0, name.count) }
      case .element(let index): node = json_array_get(node, index)
      }
    }
    return node.map { Value(node: $0, document: self) }
  }
}
