import Base
import Curl

/// The cookies that one command's transfers share. libcurl keeps them, and this loads and saves
/// their files. A `Client` owns it.
package final class CookieStore {
  private let share: ShareHandle
  /// For each file that was loaded, by its canonical path: the cookies that this run took it to have
  /// when it last read or wrote it.
  private var loaded: [Bytes: Bytes] = [:]
  /// The cookies as they were last listed; `nil` once any may have changed. Listing them takes long.
  private var listed: [Bytes]?
  /// What `summary` last gave, and until when that holds.
  private var lastSummary: (host: Bytes?, digest: Bytes, expiry: Seconds)?

  init(share: ShareHandle) { self.share = share }

  /// Reads a jar or a header dump. As in curl, a file that does not exist holds no cookies.
  package func load(_ path: Bytes, dropsSessionCookies: Bool, warn: (String) -> Void)
    throws(Failure)
  {
    let file = try Self.read(path)
    loaded[FileSystem.canonicalPath(of: path)] = file.text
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

  /// A jar with this run's cookies alone.
  package func jarText() throws(Failure) -> Bytes {
    CookieJar.text(of: try CookieJar.cookies(in: share))
  }

  /// Writes the jar. If `-b` has read it, this run's changes are merged into what it holds now.
  /// libcurl is not given the path, because on a full disk it would replace a whole jar with a
  /// truncated one.
  package func save(to path: Bytes) throws(Failure) {
    let name = FileSystem.canonicalPath(of: path)
    let own = try CookieJar.cookies(in: share)
    try FileSystem.update(path, purpose: "cookie jar") { () throws(Failure) in
      guard let earlier = loaded[name], FileSystem.replaceableFile(at: path) != nil else {
        return CookieJar.text(of: own)
      }
      let current = try Self.read(path)
      guard !current.isForeign else {
        throw Failure(
          .writeError,
          "The cookies were not saved: '\(path)' is not a cookie jar, and -c would overwrite it")
      }
      let merged =
        current.text == earlier
        ? own : try CookieJar.merge(own, basedOn: earlier, into: current.text)
      return CookieJar.text(of: merged, otherLines: current.otherLines)
    }
    if loaded[name] != nil { loaded[name] = own.map { $0 + "\n" }.joined(by: "") }
  }

  private static func read(_ path: Bytes) throws(Failure) -> CookieFile {
    let exists = path == "-" || FileSystem.status(of: path) != nil
    return CookieFile(exists ? try TextFile.read(path, purpose: "cookie file") : "", at: path)
  }
}
