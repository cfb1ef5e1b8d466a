import Base
import CCurl
import Connect
import Curl

extension OptionGroup {
  static let proxy = OptionGroup(
    name: "proxy", title: "Proxies", role: .everyMode, traits: .decidesAddress,
    categories: [.proxy],
    options: [
      Option(
        "proxy", short: "x", "Go through this proxy; empty is none",
        detail: """
          The form is [SCHEME://][USER:PASSWORD@]HOST[:PORT], with http (the default), https,
          socks4, socks4a, socks5 or socks5h. The port is 1080, or 443 for https. For socks4 and
          socks5 ipcurl resolves the URL's host; the others resolve it themselves, unless
          --tunnel-ip or --ip is given.
          """, traits: .secretLogin, .proxy(.http, "url")),
      Option(
        "proxy1.0", "Go through this HTTP/1.0 proxy", traits: .secretLogin, .proxy(.http10)),
      Option(
        "socks4", "Go through this SOCKS4 proxy", traits: .secretLogin, .proxy(.socks4)),
      Option(
        "socks4a", "Go through this SOCKS4a proxy, which resolves", traits: .secretLogin,
        .proxy(.socks4a)),
      Option(
        "socks5", "Go through this SOCKS5 proxy", traits: .secretLogin, .proxy(.socks5)),
      Option(
        "socks5-hostname", "Go through this SOCKS5 proxy, which resolves", traits: .secretLogin,
        .proxy(.socks5h)),
      Option(
        "preproxy", "Reach the HTTP proxy through this SOCKS proxy", traits: .secretLogin,
        .value("url") { $0.operation.request.network.preProxy = $1 }),
      Option(
        "noproxy", "Reach these hosts without a proxy",
        detail: """
          Separate entries with commas. A name covers those below it, a network is written
          10.0.0.0/8, and a lone * is every host. It overrides no_proxy.
          """,
        .value("hosts") { $0.operation.request.network.noProxy = $1 }),
      Option(
        "proxytunnel", short: "p", "Tunnel plain HTTP through CONNECT too",
        .curlToggle(CURLOPT_HTTPPROXYTUNNEL, .proxy)),
      Option(
        "suppress-connect-headers", "Leave the reply to CONNECT out of -i and -D", role: .response,
        .curlToggle(CURLOPT_SUPPRESS_CONNECT_HEADERS)),
      Option(
        "proxy-header", "Send this header to the proxy", traits: .secret, categories: [.http],
        .valueOrFile(.textOrFile("header|@file"), purpose: "header file") { settings, argument in
          let lines = try argument.headerLines { settings.operation.warnings.append($0) }
          settings.operation.proxyHeaders += lines
        }),
      Option(
        "proxy-user", short: "U", "Log in to the proxy as this user", traits: .secret,
        categories: [.auth],
        .value("user:password") { $0.operation.request.network.proxyLogin = try $1.oneLine() }),
      Option(
        "proxy-basic", "Log in to the proxy by Basic (the default)", categories: [.auth],
        .login(.basic, atProxy: true)),
      Option(
        "proxy-digest", "Log in to the proxy by Digest", categories: [.tls],
        .login(.digest, atProxy: true)),
      Option(
        "proxy-ntlm", "Log in to the proxy by NTLM", traits: .needsOwnProcess, categories: [.auth],
        .login(.ntlm, atProxy: true, requiring: "NTLM")),
      Option(
        "proxy-negotiate", "Log in to the proxy by Negotiate", traits: .needsOwnProcess,
        categories: [.auth], .login(.negotiate, atProxy: true, requiring: "SPNEGO")),
      Option(
        "proxy-anyauth", "Log in to the proxy by the safest way it offers",
        traits: .needsOwnProcess, categories: [.auth], .login(.any, atProxy: true)),
      Option(
        "proxy-service-name", "The proxy's service name for Negotiate", categories: [.tls],
        .curlText("name", CURLOPT_PROXY_SERVICE_NAME, .proxy)),
      Option(
        "socks5-basic", "Offer SOCKS5 a user and password", categories: [.auth], .socksLogin(.basic)
      ),
      Option(
        "socks5-gssapi", "Offer SOCKS5 GSS-API", categories: [.auth], .socksLogin(.negotiate)),
      Option(
        "socks5-gssapi-nec", "Negotiate GSS-API as NEC's server does", categories: [.auth],
        .curlToggle(CURLOPT_SOCKS5_GSSAPI_NEC, .proxy)),
      Option(
        "socks5-gssapi-service", "The SOCKS5 proxy's GSS-API service name", categories: [.auth],
        .curlText("name", CURLOPT_PROXY_SERVICE_NAME, .proxy)),
      Option(
        "proxy-cacert", "Trust these CAs for an HTTPS proxy", traits: .narrowsTrust,
        categories: [.tls],
        .value(.file) { $0.operation.request.network.proxyCAFile = try $1.oneLine() }),
      Option(
        "proxy-capath", "Trust this CA directory for an HTTPS proxy", categories: [.tls],
        .value(.directory) { $0.operation.request.network.proxyCADirectory = try $1.oneLine() }),
      Option(
        "proxy-ca-native", "Trust the system's CAs too for an HTTPS proxy", traits: .needsWholeName,
        categories: [.tls],
        .toggle { $0.operation.request.network.addsSystemAuthoritiesForProxy = $1 }),
      Option(
        "proxy-http2", "Offer an HTTPS proxy HTTP/2", detail: "It needs libcurl 8.1.",
        traits: .needsWholeName, categories: [.http],
        .httpsProxy(IPCURL_PROXY_HTTPS2)),
      Option(
        "proxy-http3", "Offer an HTTPS proxy HTTP/3, if the linked libcurl can",
        traits: .needsWholeName, categories: [.http],
        .httpsProxy(IPCURL_PROXY_HTTPS3)),
      Option(
        "proxy-crlfile", "The revocation list for an HTTPS proxy", traits: .narrowsTrust,
        categories: [.tls],
        .curlFile(CURLOPT_PROXY_CRLFILE, .proxy)),
      Option(
        "proxy-pinnedpubkey", "Require this key of an HTTPS proxy", traits: .narrowsTrust,
        categories: [.tls],
        .curlText(.path("pins|file"), CURLOPT_PROXY_PINNEDPUBLICKEY, .proxy)),
      Option(
        "proxy-insecure", "Do not verify an HTTPS proxy's certificate", categories: [.tls],
        .toggle {
          $0.set(CurlOption(CURLOPT_PROXY_SSL_VERIFYPEER, !$1), .proxy)
          $0.set(CurlOption(CURLOPT_PROXY_SSL_VERIFYHOST, $1 ? 0 : 2), .proxy)
        }),
      Option(
        "proxy-cert", "Show an HTTPS proxy this client certificate",
        traits: [.secretPassword, .mayHoldKey], categories: [.tls],
        .value(.path("file[:password]")) { settings, text in
          let (file, password) = text.certificateAndPassword()
          settings.set(
            CurlOption(CURLOPT_PROXY_SSLCERT, file.isEmpty ? .text(nil) : .file(file)), .proxy)
          if let password { settings.set(CurlOption(CURLOPT_PROXY_KEYPASSWD, password), .proxy) }
        }),
      Option(
        "proxy-cert-type", "The form of --proxy-cert", categories: [.tls],
        .curlText(.words("type", ["PEM", "DER", "P12", "ENG"]), CURLOPT_PROXY_SSLCERTTYPE, .proxy)),
      Option(
        "proxy-key", "The private key of --proxy-cert", traits: .mayHoldKey, categories: [.tls],
        .curlFile(CURLOPT_PROXY_SSLKEY, .proxy)),
      Option(
        "proxy-key-type", "The form of --proxy-key", categories: [.tls],
        .curlText(.words("type", ["PEM", "DER", "ENG"]), CURLOPT_PROXY_SSLKEYTYPE, .proxy)),
      Option(
        "proxy-pass", "The pass phrase of --proxy-key", traits: .secret, categories: [.auth, .tls],
        .curlText("phrase", CURLOPT_PROXY_KEYPASSWD, .proxy)),
      Option(
        "proxy-tlsv1", "Require TLS 1.0 or later of an HTTPS proxy", categories: [.auth, .tls],
        .trigger {
          $0.set(CurlOption(CURLOPT_PROXY_SSLVERSION, Int(CURL_SSLVERSION_TLSv1)), .proxy)
        }),
      Option(
        "proxy-ciphers", "Offer an HTTPS proxy these ciphers", categories: [.tls],
        .curlText("list", CURLOPT_PROXY_SSL_CIPHER_LIST, .proxy)),
      Option(
        "proxy-tls13-ciphers", "Offer an HTTPS proxy these TLS 1.3 suites", categories: [.tls],
        .curlText("list", CURLOPT_PROXY_TLS13_CIPHERS, .proxy)),
      Option(
        "proxy-ssl-allow-beast", "Skip the BEAST defence with an HTTPS proxy", categories: [.tls],
        .toggle {
          $0.set(
            CurlOption(CURLOPT_PROXY_SSL_OPTIONS, $1 ? Int(CURLSSLOPT_ALLOW_BEAST) : 0), .proxy)
        }),
    ])
}

extension Option.Action {
  /// `kind` holds for a value without a scheme.
  fileprivate static func proxy(_ kind: Proxy.Kind, _ placeholder: Placeholder = "host[:port]")
    -> Self
  {
    .value(placeholder) {
      $0.operation.request.network.proxy = $1
      $0.operation.request.network.proxyScheme = kind
    }
  }

  fileprivate static func socksLogin(_ method: AuthMethods) -> Self {
    .toggle { settings, isOn in
      if isOn, method == .negotiate { try Libcurl.require("GSS-API") }
      var methods = settings.operation.socksAuthMethods ?? []
      methods.set(method, isOn)
      settings.operation.socksAuthMethods = methods
    }
  }

  /// From 8.1 on, a libcurl that does not know the type of proxy refuses it.
  fileprivate static func httpsProxy(_ type: Int) -> Self {
    .toggle { settings, isOn in
      let isKnown =
        Libcurl.isAtLeast(8, 1) && Libcurl.features.contains("HTTP2")
        && (try? EasyHandle().apply(CurlOption(CURLOPT_PROXYTYPE, type))) != nil
      guard isKnown || !isOn else {
        throw Failure(.usage, "the linked libcurl was built without it")
      }
      settings.operation.request.network.httpsProxyType = isOn ? type : nil
    }
  }
}
