import Base
import CCurl

/// The linked library itself.
package enum Libcurl {
  /// Call once, before any handle is made.
  package static func start() throws(Failure) {
    let code = curl_global_init(Int(CURL_GLOBAL_ALL))
    guard code == CURLE_OK else { throw Failure(.usage, "Cannot start libcurl: \(describe(code))") }
  }

  /// libcurl's version and those of the libraries below it.
  package static var version: String { String(cString: curl_version()) }

  package static var features: [String] {
    guard let info = curl_version_info(CURLVERSION_ELEVENTH), let names = info.pointee.feature_names
    else { return [] }
    return sequence(first: names) { $0 + 1 }.prefix { $0.pointee != nil }
      .compactMap { $0.pointee.map { String(cString: $0) } }
  }

  /// The CA bundle and the CA directory that this libcurl was built to use.
  package static var builtInAuthorities: (bundle: Bytes?, directory: Bytes?) {
    let info = curl_version_info(CURLVERSION_ELEVENTH)?.pointee
    return (info?.cainfo.map { Bytes(cString: $0) }, info?.capath.map { Bytes(cString: $0) })
  }

  /// Seconds since 1970 for a date in any of the forms that HTTP has known.
  package static func parseDate(_ text: Bytes) -> Int? {
    let time = text.withCString { curl_getdate($0, nil) }
    return time == -1 ? nil : time
  }

  /// Undoes `%XX` escapes.
  package static func unescape(_ text: Bytes) -> Bytes {
    var length: Int32 = 0
    guard let plain = text.withCString({ curl_easy_unescape(nil, $0, 0, &length) }) else {
      return text
    }
    defer { curl_free(plain) }
    return Bytes(UnsafeRawBufferPointer(start: plain, count: Int(length)))
  }

  static func describe(_ code: CURLcode) -> String { String(cString: curl_easy_strerror(code)) }
}
