import Base
import CCurl
import Curl

/// The secrets that go to the first URL's origin only, unless `--location-trusted` is given.
package struct Credentials {
  /// `USER:PASSWORD`; empty is none.
  package var login: Bytes?
  package var bearerToken: Bytes?
  /// The value of `--aws-sigv4`.
  package var signingProvider: Bytes?
  /// The cookies that `-b NAME=VALUE` gives.
  package var cookies: Bytes?

  /// Whether any flag but `-b` has given a secret.
  package var hasLogin: Bool { login != nil || bearerToken != nil || signingProvider != nil }

  package var curlOptions: [CurlOption] {
    var options: [CurlOption] = []
    options.add(CURLOPT_USERPWD, text: login)
    options.add(CURLOPT_COOKIE, text: cookies)
    if let bearerToken { options.append(CurlOption(CURLOPT_XOAUTH2_BEARER, bearerToken)) }
    if let signingProvider { options.append(CurlOption(CURLOPT_AWS_SIGV4, signingProvider)) }
    return options
  }
}
