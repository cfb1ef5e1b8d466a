import Base
import CCurl

/// The linked library itself.
package enum Libcurl {
  /// Call once, before any handle is made.
  ///
  /// - Parameter openSSL: The version of the OpenSSL that ipcurl itself calls, such as `3.0.19`.
  package static func start(with openSSL: Bytes) throws(Failure) {
    let code = curl_global_init(Int(CURL_GLOBAL_ALL))
    guard code == CURLE_OK else { throw Failure(.usage, "Cannot start libcurl: \(describe(code))") }
    let libraries = info.ssl_version.map { Bytes(cString: $0) } ?? ""
    guard let fault = fault(ofVersion: info.version_num, using: libraries, beside: openSSL) else {
      return
    }
    throw Failure(.usage, "This system's libcurl \(fault); use ipcurl's static build")
  }

  /// Why ipcurl cannot work with the system's libcurl, which may be another than it was built against. The
  /// number has a byte for each part, and the TLS libraries that are not in use are in parentheses.
  static func fault(ofVersion number: UInt32, using libraries: Bytes, beside openSSL: Bytes)
    -> String?
  {
    guard number >= 0x07_58_00 else {
      return "is version \(number >> 16).\(number >> 8 & 0xFF), but ipcurl needs 7.88 or later"
    }
    // libcurl hands us its OpenSSL's objects, on which another OpenSSL would crash.
    guard !libraries.words.contains("OpenSSL/" + openSSL) else { return nil }
    let used = libraries.isEmpty ? "no TLS library" : libraries
    return "uses \(used), but ipcurl needs it to use OpenSSL/\(openSSL)"
  }

  /// libcurl's version and those of the libraries below it.
  package static var version: String { String(cString: curl_version()) }

  /// libcurl's version alone, such as `7.88.1`.
  package static var release: String { String(cString: info.version) }

  /// The system that it was built for, such as `x86_64-pc-linux-gnu`.
  package static var host: String { String(cString: info.host) }

  /// Whether the library that is loaded is that version or a later one.
  package static func isAtLeast(_ major: UInt32, _ minor: UInt32) -> Bool {
    info.version_num >= major << 16 | minor << 8
  }

  /// Whether it pauses a transfer whose certificate check is put off. Before 8.16 it fails or spins.
  package static var canHoldHandshake: Bool { isAtLeast(8, 16) }

  /// Turns on the trace of these components. False if this libcurl has no such thing.
  package static func trace(components: Bytes) -> Bool {
    components.withCString { ipcurl_global_trace($0) }
  }

  private static var info: curl_version_info_data {
    curl_version_info(CURLVERSION_ELEVENTH).pointee
  }

  package static var features: [String] {
    // An older library's struct ends before this field.
    guard isAtLeast(7, 87), let names = info.feature_names else { return [] }
    return sequence(first: names) { $0 + 1 }.prefix { $0.pointee != nil }
      .compactMap { $0.pointee.map { String(cString: $0) } }
  }

  /// Refuses a flag that needs one of `features` that this libcurl lacks.
  package static func require(_ feature: String) throws(Failure) {
    guard features.contains(feature) else {
      throw Failure(.usage, "the linked libcurl was built without \(feature)")
    }
  }

  /// The CA bundle and the CA directory that this libcurl was built to use.
  package static var builtInAuthorities: (bundle: Bytes?, directory: Bytes?) {
    (info.cainfo.map { Bytes(cString: $0) }, info.capath.map { Bytes(cString: $0) })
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
