import CCurl

/// The TLS sessions and cookies that outlive one easy handle. For use on one thread.
///
/// An easy handle can use only one share, so both are in it. The sessions belong to a
/// `Transport`, and the cookies to the `Client` that is using it.
package final class ShareHandle {
  let raw = curl_share_init()

  /// - Parameter ownsConnections: The handles' connections are kept here and not on the loop, and
  ///   so are closed with the share.
  package init(ownsConnections: Bool = false) {
    if ownsConnections { _ = ipcurl_share(raw, CURL_LOCK_DATA_CONNECT, true) }
    // These fail only for what this libcurl was built without, which then has nothing to share.
    _ = ipcurl_share(raw, CURL_LOCK_DATA_SSL_SESSION, true)
    _ = ipcurl_share(raw, CURL_LOCK_DATA_PSL, true)
    _ = ipcurl_share(raw, CURL_LOCK_DATA_COOKIE, true)
  }

  deinit { curl_share_cleanup(raw) }

  /// Discards the cookies, and keeps the TLS sessions. It returns false, and the
  /// share must not be used again, if libcurl refuses because an easy handle is still attached.
  package func resetCookies() -> Bool {
    ipcurl_share(raw, CURL_LOCK_DATA_COOKIE, false) == CURLSHE_OK
      && ipcurl_share(raw, CURL_LOCK_DATA_COOKIE, true) == CURLSHE_OK
  }
}
