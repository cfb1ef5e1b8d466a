import CCurl

/// The TLS sessions, cookies and HSTS hosts that outlive one easy handle. For use on one thread.
///
/// An easy handle can use only one share, so all three are in it. The sessions belong to a
/// `Transport`, and the cookies and HSTS hosts to the `Client` that is using it.
package final class ShareHandle {
  let raw = curl_share_init()

  /// - Parameter ownsConnections: The handles' connections are kept here and not on the loop, and
  ///   so are closed with the share.
  package init(withHSTS: Bool, ownsConnections: Bool = false) {
    if ownsConnections { _ = ipcurl_share(raw, CURL_LOCK_DATA_CONNECT) }
    // These fail only for what this libcurl was built without, which then has nothing to share.
    _ = ipcurl_share(raw, CURL_LOCK_DATA_SSL_SESSION)
    _ = ipcurl_share(raw, CURL_LOCK_DATA_PSL)
    shareClientData(withHSTS: withHSTS)
  }

  deinit { curl_share_cleanup(raw) }

  /// Discards the cookies and HSTS hosts, and keeps the TLS sessions. It returns false, and the
  /// share must not be used again, if libcurl refuses because an easy handle is still attached.
  package func resetClientData(withHSTS: Bool) -> Bool {
    for data in [CURL_LOCK_DATA_COOKIE, CURL_LOCK_DATA_HSTS] {
      guard ipcurl_unshare(raw, data) == CURLSHE_OK else { return false }
    }
    shareClientData(withHSTS: withHSTS)
    return true
  }

  /// Sharing HSTS also switches it on, for every handle.
  private func shareClientData(withHSTS: Bool) {
    _ = ipcurl_share(raw, CURL_LOCK_DATA_COOKIE)
    if withHSTS { _ = ipcurl_share(raw, CURL_LOCK_DATA_HSTS) }
  }
}
