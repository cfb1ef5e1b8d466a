import Base
import CCurl

/// One part of a multipart body.
package struct FormPart: Equatable, Sendable {
  package enum Content: Equatable, Sendable {
    case data(Bytes)
    /// Streamed from this path when it is sent.
    case file(Bytes)
    case parts([FormPart])
  }

  package var content: Content
  package var name: Bytes?
  package var fileName: Bytes?
  package var type: Bytes?
  package var encoder: Bytes?
  package var headers: [Bytes] = []

  package init(_ content: Content) { self.content = content }
}

extension EasyHandle {
  /// Makes the request a multipart POST.
  package func post(form parts: [FormPart]) throws(Failure) {
    let mime = try build(parts)
    _ = ipcurl_set_pointer(raw, CURLOPT_MIMEPOST, UnsafeRawPointer(mime))
    curl_mime_free(form)
    form = mime
  }

  private func build(_ parts: [FormPart]) throws(Failure) -> OpaquePointer? {
    let mime = curl_mime_init(raw)
    do {
      for part in parts { try fill(curl_mime_addpart(mime), with: part) }
    } catch {
      curl_mime_free(mime)
      throw error
    }
    return mime
  }

  private func fill(_ slot: OpaquePointer?, with part: FormPart) throws(Failure) {
    func check(_ code: CURLcode?, _ subject: @autoclosure () -> String) throws(Failure) {
      guard let code, code != CURLE_OK else { return }
      throw Failure(.init(code), "Cannot use \(subject()) in a form: \(Libcurl.describe(code))")
    }
    switch part.content {
    case .data(let data):
      try check(data.withCString { curl_mime_data(slot, $0, data.count) }, "a value")
    case .file(let path):
      try check(path.withCString { curl_mime_filedata(slot, $0) }, "the file '\(path)'")
      try check(curl_mime_filename(slot, nil), "a file name")
    case .parts(let parts): try check(curl_mime_subparts(slot, try build(parts)), "nested parts")
    }
    try check(part.name?.withCString { curl_mime_name(slot, $0) }, "a name")
    try check(part.fileName?.withCString { curl_mime_filename(slot, $0) }, "a file name")
    try check(part.type?.withCString { curl_mime_type(slot, $0) }, "a type")
    try check(
      part.encoder?.withCString { curl_mime_encoder(slot, $0) },
      "the encoder '\(part.encoder ?? "")'")
    try check(curl_mime_headers(slot, curl_slist.make(part.headers), 1), "a header")
  }
}
