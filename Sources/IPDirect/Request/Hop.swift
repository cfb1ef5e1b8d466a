import Base
import Connect
import Curl
import HTTPDNS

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
  /// The one address to ask, in place of those that the router would find.
  package var candidate: Candidate?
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

  /// `--ip` and `--verify-name` apply to the host that the user typed, on any port.
  var isOnFirstHost: Bool { count == 0 || url.host.isSameHost(as: firstOrigin.host) }

  /// The user's header lines, less those that are for the first origin only.
  package func headers(from lines: [Bytes]) -> [Bytes] {
    guard url.origin != firstOrigin else { return lines }
    let withheld: [Bytes] = sendsCredentials ? ["host"] : ["host", "authorization", "cookie"]
    return lines.filter { !withheld.contains($0.headerName) }
  }

  /// Refuses a hop that the request's own rules forbid, before any lookup. It also rewinds the
  /// upload.
  func checkAllowed(_ request: Request, log: Log) throws(Failure) {
    guard request.options.schemes.contains(url.scheme) else {
      let cause =
        url.isHTTPS || url.scheme == "http"
        ? "is disabled by --proto" : "is not supported: ipcurl speaks HTTP and HTTPS"
      throw Failure(.unsupportedProtocol, "Protocol \"\(url.scheme)\" \(cause)")
    }
    if url.hasCredentials, request.options.forbidsUserInURL == true {
      throw Failure(
        .loginDenied, "The URL holds a user name, which --disallow-username-in-url forbids")
    }
    guard body.source?.rewind() != false else {
      throw Failure(
        .cannotRewind, "Cannot send the upload again: it comes from a pipe, which cannot rewind")
    }
    guard !url.isHTTPS else { return }
    if request.trust.options.appliesATS {
      throw Failure(
        .unsupportedProtocol, "App Transport Security requires HTTPS, and \(url) is plain HTTP")
    }
    guard request.trust.pinnedCertificates(for: url.host).isEmpty else {
      throw Failure(
        .pinMismatch, "\(url) is plain HTTP, so there is no certificate to match --pin-cert")
    }
    if !request.trust.keyPins.isEmpty {
      log.warnOnce("--pinnedpubkey does not protect plain HTTP to \(url.host)")
    }
  }
}
