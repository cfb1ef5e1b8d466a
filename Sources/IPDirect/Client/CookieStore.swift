import Base
import Curl

/// The cookies that one command's transfers share. libcurl keeps them, and this loads and saves
/// their files. A `Client` owns it.
package final class CookieStore {
  private static let header: Bytes =
    "# Netscape HTTP Cookie File\n# Written by ipcurl, in the format that curl reads.\n\n"

  private let share: ShareHandle
  /// The cookies as they were last listed; `nil` once any may have changed. Listing them takes long.
  private var listed: [Bytes]?
  /// What `summary` last gave, and until when that holds.
  private var lastSummary: (host: Bytes?, digest: Bytes, expiry: Seconds)?

  init(share: ShareHandle) { self.share = share }

  /// Reads a jar or a header dump. As in curl, a file that does not exist holds no cookies.
  package func load(_ path: Bytes, dropsSessionCookies: Bool, warn: (String) -> Void)
    throws(Failure)
  {
    guard path == "-" || FileSystem.status(of: path) != nil else { return }
    let file = CookieFile(try TextFile.read(path, purpose: "cookie file"), at: path)
    file.warnings.forEach(warn)
    if !file.text.isEmpty { try load(text: file.text, dropsSessionCookies: dropsSessionCookies) }
  }

  /// Takes cookies in the jar's format.
  package func load(text: Bytes, dropsSessionCookies: Bool = false) throws(Failure) {
    noteChange()
    try share.addCookies(from: text, dropsSessionCookies: dropsSessionCookies)
  }

  /// Every cookie, as a line of the jar.
  package var lines: [Bytes] {
    listed = listed ?? share.cookieLines
    return listed ?? []
  }

  /// Call when a server has sent a cookie.
  func noteChange() {
    listed = nil
    lastSummary = nil
  }

  /// The digest of every live cookie that libcurl might send to the host, whatever its path, without its
  /// time of expiry. `nil` stands for every host.
  func summary(for host: Bytes?, by digest: ([Bytes]) -> Bytes) -> Bytes {
    if let lastSummary, lastSummary.host == host, Clock.wall < lastSummary.expiry {
      return lastSummary.digest
    }
    var firstExpiry = Seconds.infinity
    let cookies = lines.compactMap { whole -> Bytes? in
      let line = whole.removingPrefix("#HttpOnly_") ?? whole
      let domain = (line.removingPrefix(".") ?? line).upTo("\t").lowercased
      // libcurl lists a cookie for every host under "unknown".
      guard host?.includes(domain) != false || domain == "unknown" else { return nil }
      var fields = line.fields("\t")
      guard fields.count > 5 else { return whole }
      let expiry =
        fields.remove(at: 4).wholeNumber.flatMap { $0 == 0 ? nil : Seconds($0) + 1 } ?? .infinity
      guard expiry > Clock.wall else { return nil }
      firstExpiry = min(firstExpiry, expiry)
      return fields.joined(by: "\t")
    }
    let summary = digest(cookies.sorted { $0.lexicographicallyPrecedes($1) })
    lastSummary = (host, summary, firstExpiry)
    return summary
  }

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
