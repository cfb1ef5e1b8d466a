import Base
import CCurl
import Curl

/// The cookies that an engine's transfers share. libcurl keeps them; this loads and saves them.
package struct CookieStore {
  let share: ShareHandle

  /// Reads a jar or a header dump. As in curl, a file that does not exist holds no cookies.
  package func load(_ path: Bytes, dropsSessionCookies: Bool) throws(Failure) {
    guard path == "-" || FileSystem.status(of: path) != nil else { return }
    try load(
      text: try TextFile.read(path, purpose: "cookie file"),
      dropsSessionCookies: dropsSessionCookies)
  }

  /// Takes cookies in the jar's format.
  package func load(text: Bytes, dropsSessionCookies: Bool = false) throws(Failure) {
    guard let copy = try? File(holding: text) else {
      throw Failure(.outOfMemory, "Cannot hold the cookie file in memory")
    }
    try EasyHandle(share: share).apply([
      Setting(CURLOPT_COOKIESESSION, dropsSessionCookies),
      Setting(CURLOPT_COOKIEFILE, copy.reopeningPath), Setting(CURLOPT_COOKIELIST, "RELOAD"),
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
      try? handle?.apply([Setting(CURLOPT_COOKIEJAR, path), Setting(CURLOPT_COOKIELIST, "FLUSH")])
      try? handle?.apply(Setting(CURLOPT_COOKIEJAR, .text(nil)))
    }
    let cookies = draft.isEmpty ? lines : draft.fields("\n").filter { $0.includes("\t") }
    return "# Netscape HTTP Cookie File\n# Written by ipcurl, in the format that curl reads.\n\n"
      + cookies.map { $0 + "\n" }.joined(by: "")
  }
}
