import Base

extension Reply {
  /// The body, if the status is a success.
  func content() throws(LookupError) -> Bytes {
    guard (200...299).contains(status) else { throw .httpStatus(status) }
    guard body.count <= Self.sizeLimit else { throw .malformed("it is too large") }
    return body
  }

  /// The `code` with which Alibaba's services explain an error, whatever the HTTP status.
  var vendorCode: String? {
    body.count <= Self.sizeLimit ? JSON(parsing: body)?["code"].string : nil
  }

  func json() throws(LookupError) -> JSON {
    let text = try content()
    guard let json = JSON(parsing: text) else {
      throw .malformed(text.isEmpty ? "it is empty" : "it is not JSON, or nests too deeply")
    }
    return json
  }
}

extension JSON {
  /// A list of addresses, with `nil` for each entry that is none. A missing list is empty.
  func listedAddresses() throws(LookupError) -> [IPAddress?] {
    try list().map { $0.bytes.flatMap { IPAddress($0) } }
  }

  /// The elements of an array. A missing one is empty.
  func list() throws(LookupError) -> [JSON] {
    guard let elements = isNull ? [] : array else { throw .malformed("a list was expected") }
    return elements
  }

  var bytes: Bytes? { string.map { Bytes($0) } }
}
