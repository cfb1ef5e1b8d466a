import Base
import Curl

/// Makes the text of a cookie jar. Cookies are lines as libcurl writes them, the newest first.
enum CookieJar {
  private static let header: Bytes =
    "# Netscape HTTP Cookie File\n# Written by ipcurl, in the format that curl reads.\n\n"

  /// - Parameter otherLines: They go last, as they are.
  static func text(of cookies: [Bytes], otherLines: [Bytes] = []) -> Bytes {
    header + (cookies + otherLines).map { $0 + "\n" }.joined(by: "")
  }

  /// The cookies that have not expired.
  static func cookies(in share: ShareHandle) throws(Failure) -> [Bytes] {
    try share.cookieJar().fields("\n").filter { $0.includes("\t") }
  }

  /// The cookies of a jar that others have written to since this run read it. Each text is one that
  /// `CookieFile` has prepared.
  static func merge(_ own: [Bytes], basedOn earlier: Bytes, into current: Bytes) throws(Failure)
    -> [Bytes]
  {
    try Changes(from: cookies(in: earlier), to: own, key: key).applied(to: cookies(in: current))
  }

  /// libcurl respells some fields, so lines are compared only as it writes them.
  private static func cookies(in text: Bytes) throws(Failure) -> [Bytes] {
    guard !text.isEmpty else { return [] }
    let share = ShareHandle()
    try share.addCookies(from: text, dropsSessionCookies: false)
    return try cookies(in: share)
  }

  /// A cookie replaces the one with the same domain, reach, path and name.
  private static func key(of cookie: Bytes) -> [Bytes] {
    let fields = (cookie.removingPrefix("#HttpOnly_") ?? cookie).fields("\t")
    guard fields.count > 5 else { return fields }
    return [fields[0].lowercased, fields[1], fields[2].removingSuffix("/") ?? fields[2], fields[5]]
  }
}
