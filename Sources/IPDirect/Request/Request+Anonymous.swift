import Base
import Curl

extension Request {
  /// Whether it may send a login, a cookie, or a header or parameter that is named like a secret.
  package var carriesSecrets: Bool {
    url.hasSecrets || options.credentials.hasLogin || options.credentials.cookies != nil
      || options.usesNetrc || options.usesCookies
      || options.headers.contains(where: \.headerName.namesSecret)
  }

  /// The same request without any of those.
  package func anonymous() throws(Failure) -> Request {
    var request = self
    var bare = options
    bare.credentials = Credentials()
    bare.authMethods = []
    bare.netrc = nil
    bare.usesCookies = false
    bare.headers.removeAll(where: \.headerName.namesSecret)
    bare.referer = options.referer?.maskingSecrets
    bare.redirects.masksSecrets = true
    request.options = bare
    request.url = try url.withoutSecrets()
    return request
  }
}
