import Base
import CCurl
import Curl

extension OptionGroup {
  static let auth = OptionGroup(
    name: "auth", title: "Authentication",
    options: [
      Option(
        "user", "u", "Log in as this user; asks if there is no password", isSecret: true,
        .value("user:password") {
          $0.set(CurlOption(CURLOPT_USERPWD, $1.isEmpty ? nil : $1), .firstOrigin)
        }),
      Option(
        "basic", "Log in by Basic (the default)",
        .toggle { $0.set(bits: IPCURL_AUTH_BASIC, $1, in: CURLOPT_HTTPAUTH) }),
      Option(
        "digest", "Log in by Digest",
        .toggle { $0.set(bits: IPCURL_AUTH_DIGEST, $1, in: CURLOPT_HTTPAUTH) }),
      Option(
        "ntlm", "Log in by NTLM",
        .toggle { try $0.setAuthMethod(by: IPCURL_AUTH_NTLM, feature: "NTLM", $1) }),
      Option(
        "ntlm-wb", "Log in by NTLM through winbind",
        .toggle { try $0.setAuthMethod(by: IPCURL_AUTH_NTLM_WB, feature: "NTLM_WB", $1) }),
      Option(
        "negotiate", "Log in by Negotiate (SPNEGO)",
        .toggle { try $0.setAuthMethod(by: IPCURL_AUTH_NEGOTIATE, feature: "SPNEGO", $1) }),
      Option(
        "anyauth", "Log in by the safest way that the server offers",
        .toggle { $0.set(bits: IPCURL_AUTH_ANY, $1, in: CURLOPT_HTTPAUTH) }),
      Option(
        "oauth2-bearer", "Send this bearer token", isSecret: true,
        .value("token") {
          $0.set(CurlOption(CURLOPT_XOAUTH2_BEARER, try $1.oneLine()), .firstOrigin)
          $0.set(bits: IPCURL_AUTH_BEARER, true, in: CURLOPT_HTTPAUTH)
        }),
      Option(
        "aws-sigv4", "Sign the request with -u's key, by AWS SigV4",
        .value("provider[:...]") {
          $0.set(CurlOption(CURLOPT_AWS_SIGV4, try $1.oneLine()), .firstOrigin)
          $0.set(bits: IPCURL_AUTH_SIGV4, true, in: CURLOPT_HTTPAUTH)
        }),
      Option(
        "netrc", "n", "Take logins from ~/.netrc",
        detail: """
          Each host, a redirect's too, gets the login of its own entry:

            machine example.com login ada password secret
          """,
        .toggle { $0.set(CurlOption(CURLOPT_NETRC, $1 ? IPCURL_NETRC_REQUIRED : 0)) }),
      Option(
        "netrc-optional", "Like -n, but a login in the URL comes first",
        .toggle { $0.set(CurlOption(CURLOPT_NETRC, $1 ? IPCURL_NETRC_OPTIONAL : 0)) }),
      Option(
        "netrc-file", "Take logins from this file",
        .value("file") { settings, path in
          settings.operation.netrcFile = try path.nonEmpty()
          if !settings.operation.request.settings.isOn(CURLOPT_NETRC) {
            settings.set(CurlOption(CURLOPT_NETRC, IPCURL_NETRC_REQUIRED))
          }
        }),
      Option(
        "service-name", "The service name for Negotiate", .curlText("name", CURLOPT_SERVICE_NAME)),
      Option(
        "delegation", "Kerberos delegation: none, policy or always",
        .value("level") {
          $0.set(
            CurlOption(
              CURLOPT_GSSAPI_DELEGATION, try $1.choice(["none": 0, "policy": 1, "always": 2])))
        }),
    ])
}

extension Settings {
  /// Chooses a way to log in that libcurl may have been built without.
  mutating func setAuthMethod(by method: Int, feature: String, _ isOn: Bool, toProxy: Bool = false)
    throws(Failure)
  {
    guard !isOn || Libcurl.features.contains(feature) else {
      throw Failure(.usage, "the linked libcurl was built without \(feature)")
    }
    set(
      bits: method, isOn, in: toProxy ? CURLOPT_PROXYAUTH : CURLOPT_HTTPAUTH,
      toProxy ? .proxy : .request)
  }
}
