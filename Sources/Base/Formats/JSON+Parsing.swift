import CSystem

extension JSON {
  /// Far above any reply that a resolver sends.
  package static let nestingLimit = 32

  /// Parses with Jansson. `nil` if the text is not JSON or nests too deeply.
  package init?(parsing text: Bytes) {
    let root = text.array.withUnsafeBytes { buffer in
      buffer.baseAddress.flatMap {
        json_loadb($0.assumingMemoryBound(to: CChar.self), buffer.count, 0, nil)
      }
    }
    guard let root else { return nil }
    defer { json_delete(root) }
    self.init(root, depth: 0)
  }

  private init?(_ node: UnsafeMutablePointer<json_t>, depth: Int) {
    guard depth <= Self.nestingLimit else { return nil }
    switch node.pointee.type {
    case JSON_OBJECT:
      var members: [(key: String, value: JSON)] = []
      var cursor = json_object_iter(node)
      while cursor != nil {
        guard let value = JSON(json_object_iter_value(cursor), depth: depth + 1) else { return nil }
        members.append((String(cString: json_object_iter_key(cursor)), value))
        cursor = json_object_iter_next(node, cursor)
      }
      self = .object(members)
    case JSON_ARRAY:
      let count = json_array_size(node)
      let values = (0..<count).compactMap { JSON(json_array_get(node, $0), depth: depth + 1) }
      guard values.count == count else { return nil }
      self = .array(values)
    case JSON_STRING: self = .string(String(cString: json_string_value(node)))
    case JSON_INTEGER: self = .integer(Int(clamping: json_integer_value(node)))
    case JSON_REAL: self = .decimal(json_real_value(node), places: 6)
    case JSON_TRUE: self = .bool(true)
    case JSON_FALSE: self = .bool(false)
    default: self = .null
    }
  }
}
