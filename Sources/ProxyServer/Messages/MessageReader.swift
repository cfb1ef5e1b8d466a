import Base
import CHTTPParser
import Curl

/// Reads one HTTP/1 message with http-parser, as its bytes arrive.
///
/// Nothing is passed on as it came. The head is given in its parts, and a chunked body is written
/// anew, so the next hop cannot find the message's end anywhere else than this did.
final class MessageReader {
  enum Kind {
    case request
    case response(toMethod: Bytes)
  }

  enum Fault: Error, Equatable {
    case headTooLarge(limit: Int)
    case notHTTP
    case malformed(String)
  }

  /// What some bytes have added to the message.
  struct Piece {
    /// Set in the piece that completes the head.
    var head: MessageHead?
    /// Ready to be sent on.
    var body = Bytes()
    /// Set in the last piece: the bytes after the message.
    var rest: Bytes?
  }

  private let kind: Kind
  /// For the head, and for a trailer. That of a response is libcurl's.
  private let headLimit: Int
  /// The bytes that wait for `MessageStart`; `nil` once it has had them.
  private var start: Bytes? = ""
  private let parser = UnsafeMutablePointer<http_parser>.allocate(capacity: 1)
  private var head = MessageHead()
  /// Of the head, and then of the trailer. The last has no value yet while its name is being read.
  private var fields: [(name: Bytes, value: Bytes?)] = []
  private var piece = Piece()
  private var fault: Fault?

  init(_ kind: Kind) {
    self.kind = kind
    if case .request = kind {
      headLimit = 64 << 10
      http_parser_init(parser, HTTP_REQUEST)
    } else {
      headLimit = 300 << 10
      http_parser_init(parser, HTTP_RESPONSE)
    }
    parser.pointee.data = Unmanaged.passUnretained(self).toOpaque()
  }

  deinit { parser.deallocate() }

  /// Do not call it again after the last piece.
  func read(_ new: Bytes) throws(Fault) -> Piece {
    guard let bytes = try passStart(adding: new) else { return Piece() }
    // The library has one limit for all its parsers.
    http_parser_set_max_header_size(UInt32(headLimit))
    var settings = Self.callbacks
    let used = bytes.array.withUnsafeBytes {
      http_parser_execute(parser, &settings, $0.bindMemory(to: CChar.self).baseAddress, $0.count)
    }
    if let fault { throw fault }
    var result = piece
    piece = Piece()
    switch http_errno(parser.pointee.http_errno) {
    case HPE_OK: break
    case HPE_PAUSED: result.rest = bytes.dropping(used)
    case HPE_HEADER_OVERFLOW: throw .headTooLarge(limit: headLimit)
    case let error: throw .malformed(String(cString: http_errno_description(error)))
    }
    return result
  }

  /// The bytes for the library. `nil` while the message's start is not whole.
  private func passStart(adding new: Bytes) throws(Fault) -> Bytes? {
    guard var held = start.take() else { return new }
    held += new
    if case .request = kind {
      if let (text, method) = try MessageStart.request(held) {
        head.method = method
        return text
      }
    } else {
      if held.count == new.count { held = Bytes(new.array.drop { $0 == "\r" || $0 == "\n" }) }
      try MessageStart.checkResponse(held)
      if let end = MessageStart.endOfHead(in: held, from: held.count - new.count) {
        return try MessageStart.mended(responseHead: held.taking(end)) + held.dropping(end)
      }
    }
    guard held.count <= headLimit else { throw .headTooLarge(limit: headLimit) }
    start = held
    return nil
  }

  private static var callbacks: http_parser_settings {
    var settings = http_parser_settings()
    settings.on_url = { parser, start, count in
      reader(of: parser).head.target += Bytes(start, count)
      return 0
    }
    settings.on_status = { parser, start, count in
      reader(of: parser).head.reason += Bytes(start, count)
      return 0
    }
    settings.on_header_field = { reader(of: $0).add(name: Bytes($1, $2)) }
    settings.on_header_value = { reader(of: $0).add(value: Bytes($1, $2)) }
    settings.on_headers_complete = { reader(of: $0).endHead() }
    settings.on_body = { reader(of: $0).add(body: Bytes($1, $2)) }
    settings.on_message_complete = { reader(of: $0).endMessage() }
    return settings
  }

  // MARK: From the parser, to which zero means "go on"

  private func add(name: Bytes) -> Int32 {
    if fields.isEmpty || fields.last?.value != nil { fields.append(("", nil)) }
    fields[fields.count - 1].name += name
    return 0
  }

  private func add(value: Bytes) -> Int32 {
    guard let last = fields.indices.last else { return 0 }
    if fields[last].value == nil { fields[last].value = "" }
    fields[last].value? += value
    return 0
  }

  /// Returns 1 if no body follows, whatever the headers say.
  private func endHead() -> Int32 {
    let state = parser.pointee
    head.headers = takeFields()
    head.status = Int(state.status_code)
    head.isHTTP10 = state.http_minor == 0
    head.keepsAlive = http_should_keep_alive(parser) != 0
    head.upgrades = state.upgrade != 0
    if state.http_major != 1 { fault = .malformed("the version is not HTTP/1") }
    if !head.target.isFieldText || !head.reason.isFieldText {
      fault = .malformed("the first line holds a control character")
    }
    var lacksBody = false
    switch kind {
    case .request:
      // Such a body has no known end. The library refuses it only in a request without an upgrade.
      if state.flags & F_CHUNKED.rawValue == 0, !head.headers.values("Transfer-Encoding").isEmpty {
        fault = .malformed("the last transfer coding is not chunked")
      }
    case .response(let method):
      lacksBody = method == "HEAD" || head.status < 200 || [204, 304].contains(head.status)
      if state.flags & F_CONTENTLENGTH.rawValue == 0, !lacksBody { head.framing = .connectionClose }
    }
    if state.flags & F_CHUNKED.rawValue != 0, !lacksBody { head.framing = .chunks }
    piece.head = head
    return lacksBody ? 1 : 0
  }

  private func add(body: Bytes) -> Int32 {
    guard !body.isEmpty else { return 0 }
    piece.body += head.framing == .chunks ? "\(String(body.count, radix: 16))\r\n\(body)\r\n" : body
    return 0
  }

  private func endMessage() -> Int32 {
    if head.framing == .chunks, head.method != "CONNECT" {
      piece.body += (["0"] + MessageHead.forwardedLines(ofTrailer: takeFields())).asHead
    }
    http_parser_pause(parser, 1)
    return 0
  }

  /// The library lets a space into a name, which would hide the header from our rules.
  private func takeFields() -> [Header] {
    defer { fields = [] }
    if !fields.allSatisfy({ $0.name.isFieldName && $0.value?.isFieldText == true }) {
      fault = .malformed("a header is not valid")
    }
    return fields.map { Header(name: $0.name, value: $0.value?.trimmed ?? "") }
  }
}

private func reader(of parser: UnsafeMutablePointer<http_parser>?) -> MessageReader {
  Unmanaged.fromOpaque(parser.unsafelyUnwrapped.pointee.data).takeUnretainedValue()
}

extension Bytes {
  fileprivate init(_ start: UnsafePointer<CChar>?, _ count: Int) {
    self.init(UnsafeRawBufferPointer(start: start, count: count))
  }

  fileprivate var isFieldName: Bool { !isEmpty && array.allSatisfy { $0 > 0x20 && $0 < 0x7F } }
  fileprivate var isFieldText: Bool { array.allSatisfy { $0 >= 0x20 || $0 == "\t" } }
}
