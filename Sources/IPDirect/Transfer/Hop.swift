import Base
import Curl

/// One request of a transfer: the first, or the one that a redirect asks for.
package struct Hop {
  package var url: URL
  package var body: Request.Body
  package var customMethod: Bytes?
  package var wantsHeadOnly: Bool
  package var referer: Bytes?
  /// The redirects that led here.
  package var count = 0
  /// Scheme, host and port of the URL that the user typed.
  package var firstOrigin: URL.Origin
  private let trustsEveryOrigin: Bool

  package init(first request: Request) {
    url = request.url
    body = request.body
    firstOrigin = request.url.origin
    customMethod = request.options.customMethod
    wantsHeadOnly = request.options.wantsHeadOnly
    referer = request.options.referer
    trustsEveryOrigin = request.options.redirects.trustsEveryOrigin
  }

  package var sendsCredentials: Bool { trustsEveryOrigin || url.origin == firstOrigin }

  package var method: Bytes { customMethod ?? (wantsHeadOnly ? "HEAD" : body.impliedMethod) }

  /// The user's header lines, less those that are for the first origin only.
  package func headers(from lines: [Bytes]) -> [Bytes] {
    guard url.origin != firstOrigin else { return lines }
    let withheld: [Bytes] = sendsCredentials ? ["host"] : ["host", "authorization", "cookie"]
    return lines.filter { !withheld.contains($0.headerName) }
  }
}

extension Bytes {
  /// The name in a `-H` line, in lower case. A semicolon ends it in `Name;`.
  package var headerName: Bytes {
    Bytes(array.prefix { $0 != ":" && $0 != ";" }).trimmed.lowercased
  }
}

extension [Bytes] {
  /// The value in the first `-H` line with that name, which is given in lower case.
  package func headerValue(_ name: Bytes) -> Bytes? {
    first { $0.headerName == name }.map { $0.cut(at: ":")?.after.trimmed ?? "" }
  }
}
