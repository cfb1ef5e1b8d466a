import CCurl

/// Cookies, HSTS and TLS sessions that outlive one easy handle. For use on one thread.
package final class ShareHandle {
  let raw = curl_share_init()

  /// Sharing HSTS also switches it on, for every handle.
  package init(withHSTS: Bool) {
    let always = [CURL_LOCK_DATA_COOKIE, CURL_LOCK_DATA_SSL_SESSION, CURL_LOCK_DATA_PSL]
    for data in always + (withHSTS ? [CURL_LOCK_DATA_HSTS] : []) {
      // Fails only for what this libcurl was built without, which then has nothing to share.
      _ = ipcurl_share(raw, data)
    }
  }

  deinit { curl_share_cleanup(raw) }
}
