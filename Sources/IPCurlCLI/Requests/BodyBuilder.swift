import Base
import Curl
import IPDirect

/// The body and the query that an operation's data flags add up to.
struct BodyBuilder {
  /// The limit for data that must be held in memory. It is the same as curl's.
  static let memoryLimit = 1 << 30
  static let streamingAdvice = "-T FILE sends a file without holding it in memory"
  private static let streamingThreshold = 1 << 20

  private var body = Request.Body.none
  /// A large file that is the whole body, and need not be held.
  private var streamedFile: Bytes?
  private(set) var query: Bytes?
  private(set) var isJSON = false
  /// For `--dry-run`.
  private(set) var summary: String?

  /// `mayStream` is false where libcurl must see the whole body, to sign it.
  init(_ settings: BodySettings, mayStream: Bool, warn: @escaping (String) -> Void) throws(Failure)
  {
    var queries = try settings.queries.map { text throws(Failure) in
      if let encoded = text.removingPrefix("+") { encoded } else { try Self.urlEncode(text) }
    }
    isJSON = settings.pieces.contains { if case .json = $0 { true } else { false } }
    if !settings.formFields.isEmpty {
      let parts = try FormBuilder.parts(of: settings.formFields, warn: warn)
      body = .form(parts)
      summary = "a multipart form of \(parts.count) part\(parts.count == 1 ? "" : "s")"
    } else if mayStream, !settings.goesInQuery, let path = Self.largeFile(in: settings.pieces) {
      streamedFile = path
      summary = "the file \(path)"
    } else if !settings.pieces.isEmpty {
      var data = Bytes()
      for (index, piece) in settings.pieces.enumerated() {
        if case .json = piece {} else if index > 0 { data += "&" }
        let contents = try Self.contents(of: piece)
        // Room for the sum, and for libcurl's copy of it.
        if !data.isEmpty { try Self.requireRoom(for: 3 * (data.count + contents.count)) }
        if data.isEmpty { data = contents } else { data += contents }
      }
      if settings.goesInQuery {
        try Self.requireRoom(for: 8 * data.count)
        queries.insert(data, at: 0)
      } else {
        body = .data(BodyBuffer(data))
        summary = "\(data.count) bytes"
      }
    }
    queries.removeAll(where: \.isEmpty)
    query = queries.isEmpty ? nil : queries.joined(by: "&")
  }

  var hasBody: Bool { summary != nil }

  /// A body for one transfer.
  func make() throws(Failure) -> Request.Body {
    guard let streamedFile else { return body }
    return .stream(UploadSource(try Self.open(upload: streamedFile)))
  }

  static func open(upload path: Bytes) throws(Failure) -> File {
    try Failure.prefixing("Cannot read the file to upload '\(path)'", code: .readError) {
      let file = try File(path, .read)
      guard file.status?.isDirectory != true else { throw SystemError.isDirectory }
      return file
    }
  }

  private static func largeFile(in pieces: [BodySettings.Piece]) -> Bytes? {
    guard pieces.count == 1 else { return nil }
    switch pieces[0] {
    case .binary(let text), .json(let text):
      guard let path = text.removingPrefix("@"), path != "-",
        let status = FileSystem.status(of: path)
      else { return nil }
      return status.isRegular && status.size > streamingThreshold ? path : nil
    default: return nil
    }
  }

  private static func contents(of piece: BodySettings.Piece) throws(Failure) -> Bytes {
    switch piece {
    case .raw(let text): return text
    case .urlEncoded(let text): return try urlEncode(text)
    case .binary(let text), .json(let text): return try text.removingPrefix("@").map(read) ?? text
    case .text(let text):
      guard let path = text.removingPrefix("@") else { return text }
      var contents = try read(path)
      contents.removeLineEndsAndNULs()
      return contents
    }
  }

  /// `TEXT`, `=TEXT`, `NAME=TEXT`, `@FILE` or `NAME@FILE`. The name is taken to be encoded already.
  private static func urlEncode(_ text: Bytes) throws(Failure) -> Bytes {
    var name = Bytes()
    var content = text
    if let parts = text.cut(at: "=") {
      name = parts.before
      content = parts.after
    } else if let parts = text.cut(at: "@") {
      name = parts.before
      content = try read(parts.after)
    }
    // A byte may become three, and the text is copied on its way.
    try requireRoom(for: 10 * content.count)
    let encoded = content.percentEncoded(spacesAsPlus: true)
    return name.isEmpty ? encoded : name + "=" + encoded
  }

  private static func read(_ path: Bytes) throws(Failure) -> Bytes {
    try TextFile.bytes(
      path, purpose: "data file", limit: memoryLimit, adviceIfTooLarge: streamingAdvice)
  }

  private static func requireRoom(for count: Int) throws(Failure) {
    guard Memory.hasRoom(for: count) else {
      throw Failure(
        .outOfMemory, "There is not enough memory for the request's data; \(streamingAdvice)")
    }
  }
}
