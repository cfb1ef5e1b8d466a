import Base
import CCurl
import Curl

/// The cookies that an engine's transfers share. libcurl keeps them; this loads and saves them.
package struct CookieStore {
  let share: ShareHandle

  /// Reads a jar or a header dump. As in curl, a file that does not exist holds no cookies.
  package func load(_ path: Bytes, dropsSessionCookies: Bool, warn: (String) -> Void)
    throws(Failure)
  {
    guard path == "-" || FileSystem.status(of: path) != nil else { return }
    let text = try TextFile.read(path, purpose: "cookie file")
    if Self.isInAnotherFormat(text) {
      warn("'\(path)' gave no cookies: it needs Set-Cookie lines, or a jar's tab-separated fields")
    }
    try load(text: text, dropsSessionCookies: dropsSessionCookies)
  }

  /// A browser's JSON export, or a jar whose tabs became spaces. libcurl skips such lines silently.
  private static func isInAnotherFormat(_ text: Bytes) -> Bool {
    let lines = text.fields("\n").lazy.map(\.trimmed).map { $0.removingPrefix("#HttpOnly_") ?? $0 }
      .filter { !$0.isEmpty && !$0.hasPrefix("#") }
    return !lines.isEmpty
      && !lines.contains {
        $0.fields("\t").count >= 6 || $0.hasPrefix("HTTP/") || $0.headerName == "set-cookie"
      }
  }

  /// Takes cookies in the jar's format.
  package func load(text: Bytes, dropsSessionCookies: Bool = false) throws(Failure) {
    guard let copy = try? File(holding: text) else {
      throw Failure(.outOfMemory, "Cannot hold the cookie file in memory")
    }
    try EasyHandle(share: share).apply([
      CurlOption(CURLOPT_COOKIESESSION, dropsSessionCookies),
      CurlOption(CURLOPT_COOKIEFILE, copy.reopeningPath), CurlOption(CURLOPT_COOKIELIST, "RELOAD"),
    ])
    withExtendedLifetime(copy) {}
  }

  /// Every cookie, as a line of the jar.
  package var lines: [Bytes] { (try? EasyHandle(share: share))?.list(CURLINFO_COOKIELIST) ?? [] }

  /// Writes the jar; `-` is standard output. libcurl would put a jar that a full disk had cut short
  /// in the place of a whole one, so it only drafts the text.
  package func save(to path: Bytes) throws(Failure) {
    do throws(SystemError) {
      let jar = try jar()
      try path == "-" ? File.standardOutput.write(jar) : FileSystem.save(jar, to: path)
    } catch {
      throw Failure(.writeError, "Cannot save cookies in '\(path)': \(error)")
    }
  }

  /// Only libcurl's own writer gives the cookies in order of age, which decides which of two like
  /// cookies is sent first.
  private func jar() throws(SystemError) -> Bytes {
    let draft = try Pipe.capture { path in
      let handle = try? EasyHandle(share: share)
      try? handle?.apply([
        CurlOption(CURLOPT_COOKIEJAR, path), CurlOption(CURLOPT_COOKIELIST, "FLUSH"),
      ])
      try? handle?.apply(CurlOption(CURLOPT_COOKIEJAR, .text(nil)))
    }
    let cookies = draft.isEmpty ? lines : draft.fields("\n").filter { $0.includes("\t") }
    return "# Netscape HTTP Cookie File\n# Written by ipcurl, in the format that curl reads.\n\n"
      + cookies.map { $0 + "\n" }.joined(by: "")
  }
}
