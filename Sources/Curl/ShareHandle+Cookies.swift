import Base
import CCurl

/// libcurl reads and writes the cookie file's text itself. Its calls for single cookies would not
/// do: cookies added that way replace those that servers have set, and are listed in no order of
/// age.
extension ShareHandle {
  /// Adds the cookies in the text of a jar or a header dump.
  package func addCookies(from text: Bytes, dropsSessionCookies: Bool) throws(Failure) {
    let handle = try EasyHandle(share: self)
    try StandardStreams.withInput(text) { () throws(Failure) in
      try handle.apply([
        CurlOption(CURLOPT_COOKIESESSION, dropsSessionCookies), CurlOption(CURLOPT_COOKIEFILE, "-"),
        CurlOption(CURLOPT_COOKIELIST, "RELOAD"),
      ])
    }
  }

  /// The text of a jar with the cookies that have not expired, newest first.
  package func cookieJar() throws(Failure) -> Bytes {
    let handle = try EasyHandle(share: self)
    return try StandardStreams.capturingOutput { () throws(Failure) in
      // The path is unset again, or libcurl would write the jar once more when the handle is freed.
      try handle.apply([
        CurlOption(CURLOPT_COOKIEJAR, "-"), CurlOption(CURLOPT_COOKIELIST, "FLUSH"),
        CurlOption(CURLOPT_COOKIEJAR, .text(nil)),
      ])
    }
  }

  /// Every cookie, as a line of a jar, in no particular order.
  package var cookieLines: [Bytes] {
    (try? EasyHandle(share: self))?.list(CURLINFO_COOKIELIST) ?? []
  }
}
