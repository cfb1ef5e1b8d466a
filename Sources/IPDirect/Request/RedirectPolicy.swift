import Base

/// Decides the hop that follows a 3xx response. ipcurl follows redirects itself, because libcurl
/// ignores a pin that is set in mid-transfer.
package struct RedirectPolicy {
  package var follows = false
  /// Negative is no limit.
  package var limit = 50
  package var trustsEveryOrigin = false
  package var keepsPostOn: Set<Int> = []
  /// `--follow`: a `-X` method is dropped whenever the body is.
  package var resetsCustomMethod = false
  package var setsReferer = false
  package var keepsDotSegments = false
  package var schemes = ["http", "https"]

  /// The server has no proof, so it gets no token that another server has put in a `Location`.
  package var masksSecrets = false

  package init() {}

  /// The `Location` of a response that redirects.
  package static func location(in response: ResponseHead) -> Bytes? {
    guard (300...399).contains(response.status) else { return nil }
    return response.headers.values("Location").first { !$0.isEmpty }
  }

  package func hop(after current: Hop, status: Int, location: Bytes) throws(Failure) -> Hop {
    guard limit < 0 || current.count < limit else {
      throw Failure(.tooManyRedirects, "Maximum (\(limit)) redirects followed")
    }
    var next = current
    next.count += 1
    next.candidate = nil
    do {
      next.url = try current.url.following(location, keepingDots: keepsDotSegments)
        .withoutEmptyLogin()
      if masksSecrets { next.url = try next.url.withoutSecrets() }
    } catch {
      throw Failure(error.code, "The redirect's target is not usable. \(error.message)")
    }
    guard schemes.contains(next.url.scheme) else {
      throw Failure(
        .unsupportedProtocol, "Protocol \"\(next.url.scheme)\" is not allowed in a redirect")
    }
    if setsReferer { next.referer = current.url.anonymous }
    // RFC 9110, 15.4: 301 and 302 may turn POST into GET; 303 turns all but HEAD into GET.
    let isPost = current.body.impliedMethod == "POST"
    if isPost ? (301...303).contains(status) && !keepsPostOn.contains(status) : status == 303 {
      next.body = .none
      if resetsCustomMethod { next.customMethod = nil }
    }
    return next
  }
}
