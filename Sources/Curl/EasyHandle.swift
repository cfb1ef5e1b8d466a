import Base
import CCurl

/// Owns one libcurl easy handle, and the lists, body and form that libcurl points into.
///
/// Whoever starts a transfer owns the handle, and `EventLoop` retains it from `add` to `remove`.
/// Callbacks go to `events`.
package final class EasyHandle {
  let raw: UnsafeMutableRawPointer
  /// Receives libcurl's callbacks. While it is `nil`, they abort the transfer.
  package weak var events: (any EasyHandleEvents)?

  package internal(set) var socketOptions = SocketOptions()

  private let errorText = UnsafeMutablePointer<CChar>.allocate(capacity: Int(CURL_ERROR_SIZE))
  /// What the error buffer held when this transfer got its first connection; `nil` until then.
  var earlierErrorText: Bytes?
  private var lists: [(option: CURLoption, list: UnsafeMutablePointer<curl_slist>?)] = []
  private var share: ShareHandle?
  private var body: BodyBuffer?
  var form: OpaquePointer?
  var headLines = HeadLines()
  /// Runs when libcurl has freed the handle, and so has written its files.
  package var afterCleanup: (() -> Void)?

  package init(share: ShareHandle? = nil) throws(Failure) {
    guard let raw = curl_easy_init() else { throw Failure(.outOfMemory, "Cannot start libcurl") }
    self.raw = raw
    self.share = share
    errorText.pointee = 0
    // None of these can fail.
    _ = ipcurl_set_pointer(raw, CURLOPT_ERRORBUFFER, errorText)
    _ = ipcurl_set_pointer(raw, CURLOPT_SHARE, share?.raw)
    _ = ipcurl_set_long(raw, CURLOPT_NOSIGNAL, 1)
    // Without this, a timeout would wait for the lookup of a proxy's name to end.
    _ = ipcurl_set_long(raw, CURLOPT_QUICK_EXIT, 1)
    installCallbacks()
  }

  deinit {
    curl_easy_cleanup(raw)
    afterCleanup?()
    curl_mime_free(form)
    for entry in lists { curl_slist_free_all(entry.list) }
    errorText.deallocate()
  }

  package func apply(_ options: [CurlOption]) throws(Failure) {
    for curlOption in options { try apply(curlOption) }
  }

  package func apply(_ curlOption: CurlOption) throws(Failure) {
    let option = curlOption.id
    let code: CURLcode
    switch curlOption.value {
    case .number(let number) where option.rawValue >= CURLOPTTYPE_OFF_T:
      code = ipcurl_set_offset(raw, option, curl_off_t(number))
    case .number(let number): code = ipcurl_set_long(raw, option, number)
    case .text(nil): code = ipcurl_set_pointer(raw, option, nil)
    case .text(let text?), .file(let text):
      code = text.withCString { ipcurl_set_pointer(raw, option, $0) }
    case .list(let items): code = set(option, list: items)
    case .blob(let data):
      code = data.array.withUnsafeBytes { buffer in
        let start = UnsafeMutableRawPointer(mutating: buffer.baseAddress)
        var blob = curl_blob(data: start, len: buffer.count, flags: UInt32(CURL_BLOB_COPY))
        return ipcurl_set_pointer(raw, option, &blob)
      }
    }
    guard code != CURLE_OK else { return }
    let name = curl_easy_option_by_id(option).map { String(cString: $0.pointee.name) }
    let cause = Libcurl.describe(code)
    guard let flag = curlOption.flag else {
      throw Failure(
        .init(code), "libcurl refuses its option \(name ?? "\(option.rawValue)"): \(cause)")
    }
    let isUnsupported = [CURLE_NOT_BUILT_IN, CURLE_UNKNOWN_OPTION, CURLE_UNSUPPORTED_PROTOCOL]
      .contains(
        code)
    throw isUnsupported
      ? Failure(.usage, "option \(flag): the linked libcurl was built without it")
      : Failure(.init(code), "option \(flag): \(cause)")
  }

  private func set(_ option: CURLoption, list items: [Bytes]) -> CURLcode {
    let index = lists.firstIndex { $0.option == option }
    guard index != nil || !items.isEmpty else { return CURLE_OK }
    let list = curl_slist.make(items)
    let code = ipcurl_set_pointer(raw, option, list)
    if let index { curl_slist_free_all(lists.remove(at: index).list) }
    if list != nil { lists.append((option, list)) }
    return code
  }

  /// Makes the request a POST of these bytes, which libcurl reads in place.
  package func post(_ data: BodyBuffer) throws(Failure) {
    body = data
    try apply(CurlOption(CURLOPT_POSTFIELDSIZE_LARGE, data.count))
    _ = ipcurl_set_pointer(raw, CURLOPT_POSTFIELDS, data.start)
  }

  /// Whether libcurl has filled the error buffer in this transfer, also if it then went on.
  package var hasReportedError: Bool { errorText.pointee != 0 }

  /// Call when libcurl has opened a socket, or is about to send. libcurl 7.88 closes other transfers' dead
  /// connections before that, and an error in doing so stays in the buffer in place of this transfer's own.
  func noteConnection() {
    if earlierErrorText == nil { earlierErrorText = Bytes(cString: errorText) }
  }

  /// The failure for a result code, with the text of the error buffer if that is about this transfer.
  func failure(for code: CURLcode) -> Failure? {
    guard code != CURLE_OK else { return nil }
    let text = Bytes(cString: errorText)
    let isOwn = !text.trimmed.isEmpty && text != earlierErrorText
    return Failure(.init(code), isOwn ? text.trimmed.string : Libcurl.describe(code))
  }
}

extension Failure.Code {
  init(_ code: CURLcode) { self.init(rawValue: Int32(clamping: code.rawValue)) }
}

extension curl_slist {
  /// The caller frees the list.
  static func make(_ items: [Bytes]) -> UnsafeMutablePointer<curl_slist>? {
    // Built from the end, because appending walks the whole list.
    items.reversed().reduce(nil) { rest, item in
      let first = item.withCString { curl_slist_append(nil, $0) }
      first?.pointee.next = rest
      return first ?? rest
    }
  }

  static func items(_ list: UnsafeMutablePointer<curl_slist>?) -> [Bytes] {
    guard let list else { return [] }
    return sequence(first: list) { $0.pointee.next }.map { Bytes(cString: $0.pointee.data) }
  }
}
