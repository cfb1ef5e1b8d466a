import Base
import CCurl

/// A host that has asked to be reached by HTTPS only (RFC 6797).
package struct HSTSEntry: Hashable {
  package let host: Bytes
  package let includesSubdomains: Bool
  /// In seconds since 1970; `nil` if it never expires.
  package var expiry: Int?

  package init(host: Bytes, includesSubdomains: Bool, expiry: Int?) {
    self.host = host
    self.includesSubdomains = includesSubdomains
    self.expiry = expiry
  }

  package func outlasts(_ other: HSTSEntry) -> Bool { expiry ?? .max > other.expiry ?? .max }

  /// The expiry as libcurl and its file spell it.
  package var expiryText: Bytes? { expiry.map { Bytes(Clock.format($0, as: "%Y%m%d %H:%M:%S")) } }
}

/// The entries that one of libcurl's HSTS callbacks is reading or writing.
private final class EntryList {
  var entries: ArraySlice<HSTSEntry> = []

  var context: UnsafeMutableRawPointer { Unmanaged.passUnretained(self).toOpaque() }

  static func of(_ context: UnsafeMutableRawPointer?) -> EntryList? {
    context.map { Unmanaged<EntryList>.fromOpaque($0).takeUnretainedValue() }
  }
}

extension ShareHandle {
  /// Gives libcurl the entries through its read callback, which it calls when a transfer starts. It
  /// does not look for duplicates.
  package func addHSTSEntries(_ entries: [HSTSEntry]) throws(Failure) {
    let list = EntryList()
    list.entries = entries[...]
    let handle = try EasyHandle(share: self)
    _ = ipcurl_set_pointer(handle.raw, CURLOPT_HSTSREADDATA, list.context)
    _ = ipcurl_set_hsts_read_callback(handle.raw, CURLOPT_HSTSREADFUNCTION) { _, slot, context in
      guard let slot else { return CURLSTS_FAIL }
      while let entry = EntryList.of(context)?.entries.popFirst() {
        if slot.pointee.fill(with: entry) { return CURLSTS_OK }
      }
      return CURLSTS_DONE
    }
    try handle.runUntilLookup("http://hsts.invalid/")
    withExtendedLifetime(list) {}
  }

  /// Takes the entries through libcurl's write callback, which it calls when a handle is freed.
  package func hstsEntries() throws(Failure) -> [HSTSEntry] {
    let list = EntryList()
    do {
      let handle = try EasyHandle(share: self)
      _ = ipcurl_set_pointer(handle.raw, CURLOPT_HSTSWRITEDATA, list.context)
      _ = ipcurl_set_hsts_write_callback(handle.raw, CURLOPT_HSTSWRITEFUNCTION) {
        _, slot, _, context in
        if let slot { EntryList.of(context)?.entries.append(HSTSEntry(slot.pointee)) }
        return CURLSTS_OK
      }
    }
    return Array(list.entries)
  }

  /// Whether libcurl would fetch a plain HTTP URL on that host by HTTPS.
  package func hstsCovers(host: Bytes) throws(Failure) -> Bool {
    let handle = try EasyHandle(share: self)
    try handle.runUntilLookup("http://\(host)/")
    return handle.usesHTTPS
  }
}

extension EasyHandle {
  /// Whether the URL that libcurl is fetching is HTTPS, as it may be by HSTS.
  package var usesHTTPS: Bool { text(CURLINFO_EFFECTIVE_URL)?.hasPrefix("https:") == true }

  /// Starts a transfer that sends nothing: a handle without `events` aborts before its lookup.
  fileprivate func runUntilLookup(_ url: Bytes) throws(Failure) {
    try apply([CurlOption(CURLOPT_URL, url), CurlOption(CURLOPT_PROXY, "")])
    _ = curl_easy_perform(raw)
  }
}

extension HSTSEntry {
  /// libcurl says "unlimited", or cuts off a date past the year 9999. Neither parses as a date.
  fileprivate init(_ raw: curl_hstsentry) {
    let date = withUnsafeBytes(of: raw.expire) { Bytes(Array($0.prefix { $0 != 0 })) }
    self.init(
      host: Bytes(cString: raw.name), includesSubdomains: raw.includeSubDomains != 0,
      expiry: Libcurl.parseDate(date))
  }
}

extension curl_hstsentry {
  /// False if the entry does not fit libcurl's buffers.
  fileprivate mutating func fill(with entry: HSTSEntry) -> Bool {
    let date = entry.expiryText ?? ""
    guard !entry.host.isEmpty, entry.host.count < namelen,
      date.count < MemoryLayout.size(ofValue: expire)
    else { return false }
    UnsafeMutableRawBufferPointer(start: name, count: namelen).copyBytes(
      from: entry.host.array + [0])
    withUnsafeMutableBytes(of: &expire) { $0.copyBytes(from: date.array + [0]) }
    includeSubDomains = entry.includesSubdomains ? 1 : 0
    return true
  }
}
