import Base
import CCurl
import Curl

extension OptionGroup {
  static let auth = OptionGroup(
    name: "auth", title: "Authentication", role: .request, categories: [.auth],
    options: [
      Option(
        "user", short: "u", "Log in as this user; asks if there is no password", traits: .secret,
        .value("user:password") {
          $0.operation.request.credentials.login = $1
        }),
      Option(
        "basic", "Log in by Basic (the default)", categories: [.http], .login(.basic)),
      Option(
        "digest", "Log in by Digest", categories: [.http, .proxy], .login(.digest)),
      Option(
        "ntlm", "Log in by NTLM", traits: .needsOwnProcess, categories: [.http],
        .login(.ntlm, requiring: "NTLM")),
      Option(
        "negotiate", "Log in by Negotiate (SPNEGO)", traits: .needsOwnProcess, categories: [.http],
        .login(.negotiate, requiring: "SPNEGO")),
      Option(
        "anyauth", "Log in by the safest way that the server offers", traits: .needsOwnProcess,
        categories: [.http, .proxy], .login(.any)),
      Option(
        "oauth2-bearer", "Send this bearer token", traits: .secret, categories: [.http],
        .value("token") {
          $0.operation.request.credentials.bearerToken = try $1.oneLine()
          $0.operation.request.authMethods.set(.bearer, true)
        }),
      Option(
        "aws-sigv4", "Sign the request with -u's key, by AWS SigV4",
        detail: """
          The value is PROVIDER1[:PROVIDER2[:REGION[:SERVICE]]]. A region and service that are left
          out are taken from the host's name.

            --aws-sigv4 aws:amz:eu-west-1:s3 -u "$KEY_ID:$SECRET"
          """, categories: [.http],
        .value("provider[:...]") {
          $0.operation.request.credentials.signingProvider = try $1.oneLine()
          $0.operation.request.authMethods.set(.sigV4, true)
        }),
      Option(
        "netrc", short: "n", "Take logins from ~/.netrc",
        detail: """
          NETRC may name another file. A missing file exits 26. Each host, a redirect's too, gets the login of its own entry.
          If the URL names a user, only an entry for that user or without a login counts.

            machine example.com login ada password secret
          """, categories: [.curl],
        .toggle { $0.operation.request.netrc = $1 ? .required : .ignored }),
      Option(
        "netrc-optional", "Like -n, but a login in the URL comes first", categories: [.curl],
        .toggle { $0.operation.request.netrc = $1 ? .optional : .ignored }),
      Option(
        "netrc-file", "Take logins from this file",
        detail: """
          A missing file exits 2. If only a config names it, there is a warning.
          """, traits: .optionalFile, categories: [.curl],
        rule: { settings, flag in
          guard !flag.isDefault, let path = settings.operation.netrcFile else { return nil }
          return FileSystem.status(of: path) == nil ? .refused("there is no file '\(path)'") : nil
        },
        .value(.file) { settings, path in
          settings.operation.netrcFile = try path.nonEmpty()
          if !settings.operation.request.usesNetrc { settings.operation.request.netrc = .required }
        }),
      Option(
        "service-name", "The service name for Negotiate", categories: [.misc],
        .curlText("name", CURLOPT_SERVICE_NAME)),
      Option(
        "delegation", "Kerberos delegation: none, policy or always",
        .value(.words("level", ["none", "policy", "always"])) {
          try Libcurl.require("GSS-API")
          $0.set(
            CurlOption(
              CURLOPT_GSSAPI_DELEGATION, try $1.choice(["none": 0, "policy": 1, "always": 2])))
        }),
    ])
}

extension Option.Action {
  /// Allows a way to log in. `feature` is what libcurl may have been built without.
  static func login(_ method: AuthMethods, atProxy: Bool = false, requiring feature: String? = nil)
    -> Self
  {
    .toggle { settings, isOn in
      if isOn, let feature { try Libcurl.require(feature) }
      atProxy
        ? settings.operation.request.network.proxyAuthMethods.set(method, isOn)
        : settings.operation.request.authMethods.set(method, isOn)
    }
  }
}
