import Base
import Curl

/// The cookies that one command's transfers share. libcurl keeps them, and this loads and saves
/// their files. A `Client` owns it.
package struct CookieStore {
  private static let header: Bytes =
    "# Netscape HTTP Cookie File\n# Written by ipcurl, in the format that curl reads.\n\n"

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
    try share.addCookies(from: text, dropsSessionCookies: dropsSessionCookies)
  }

  /// Every cookie, as a line of the jar.
  package var lines: [Bytes] { share.cookieLines }

  /// Writes the jar; `-` is standard output. libcurl is not given the path, because on a full disk
  /// it would replace a whole jar with a truncated one.
  package func save(to path: Bytes) throws(Failure) {
    let cookies = try share.cookieJar().fields("\n").filter { $0.includes("\t") }
    let jar = Self.header + cookies.map { $0 + "\n" }.joined(by: "")
    do throws(SystemError) {
      try path == "-" ? File.standardOutput.write(jar) : FileSystem.save(jar, to: path)
    } catch {
      throw Failure(.writeError, "Cannot save cookies in '\(path)'", because: error)
    }
  }
}
