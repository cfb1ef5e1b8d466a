import CCurl

/// Cookies, HSTS and TLS sessions that outlive one easy handle. For use on one thread.
package final class ShareHandle {
  let raw = curl_share_init()

  package init() {
    for data in [
      CURL_LOCK_DATA_COOKIE, CURL_LOCK_DATA_HSTS, CURL_LOCK_DATA_SSL_SESSION, CURL_LOCK_DATA_PSL,
    ] {
      // Fails only for what this libcurl was built without, which then has nothing to share.
      _ = ipcurl_share(raw, data)
    }
  }

  deinit { curl_share_cleanup(raw) }
}
