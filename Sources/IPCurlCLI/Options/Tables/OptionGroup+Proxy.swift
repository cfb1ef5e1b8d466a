import Base
import CCurl
import Connect
import Curl

extension OptionGroup {
  static let proxy = OptionGroup(
    name: "proxy", title: "Proxies",
    options: [
      Option(
        "proxy", "x", "Go through this proxy; empty is none",
        detail: """
          The form is [SCHEME://][USER:PASSWORD@]HOST[:PORT], with http (the default), https,
          socks4, socks4a, socks5 or socks5h. The port is 1080, or 443 for https. For socks4 and
          socks5 ipcurl resolves the URL's host; the others resolve it themselves, unless
          --tunnel-ip or --ip is given.
          """, isSecret: true,
        .value("url") { $0.useProxy($1, .http) }),
      Option(
        "proxy1.0", "Go through this HTTP/1.0 proxy", isSecret: true,
        .value("host[:port]") { $0.useProxy($1, .http10) }),
      Option(
        "socks4", "Go through this SOCKS4 proxy", .value("host[:port]") { $0.useProxy($1, .socks4) }
      ),
      Option(
        "socks4a", "Go through this SOCKS4a proxy, which resolves",
        .value("host[:port]") { $0.useProxy($1, .socks4a) }),
      Option(
        "socks5", "Go through this SOCKS5 proxy", isSecret: true,
        .value("host[:port]") { $0.useProxy($1, .socks5) }),
      Option(
        "socks5-hostname", "Go through this SOCKS5 proxy, which resolves", isSecret: true,
        .value("host[:port]") { $0.useProxy($1, .socks5h) }),
      Option(
        "preproxy", "Reach the HTTP proxy through this SOCKS proxy", isSecret: true,
        .value("url") { $0.operation.request.network.preProxy = $1 }),
      Option(
        "noproxy", "Reach these hosts without a proxy",
        detail: """
          Separate entries with commas. A name covers those below it, a network is written
          10.0.0.0/8, and a lone * is every host. It overrides no_proxy.
          """,
        .value("hosts") { $0.operation.request.network.noProxy = $1 }),
      Option(
        "proxytunnel", "p", "Tunnel plain HTTP through CONNECT too",
        .curlToggle(CURLOPT_HTTPPROXYTUNNEL, .proxy)),
      Option(
        "suppress-connect-headers", "Leave the reply to CONNECT out of -i and -D",
        .curlToggle(CURLOPT_SUPPRESS_CONNECT_HEADERS)),
      Option(
        "proxy-header", "Send this header to the proxy",
        .value("header|@file") { settings, text in
          let lines = try text.headerLines { settings.operation.warn($0) }
          settings.operation.proxyHeaders += lines
        }),
      Option(
        "proxy-user", "U", "Log in to the proxy as this user", isSecret: true,
        .value("user:password") { $0.operation.request.network.proxyLogin = try $1.oneLine() }),
      Option(
        "proxy-basic", "Log in to the proxy by Basic (the default)",
        .toggle { $0.operation.request.network.proxyAuthMethods.set(.basic, $1) }),
      Option(
        "proxy-digest", "Log in to the proxy by Digest",
        .toggle { $0.operation.request.network.proxyAuthMethods.set(.digest, $1) }),
      Option(
        "proxy-ntlm", "Log in to the proxy by NTLM",
        .toggle {
          try $0.operation.request.network.proxyAuthMethods.set(.ntlm, $1, requiring: "NTLM")
        }),
      Option(
        "proxy-negotiate", "Log in to the proxy by Negotiate",
        .toggle {
          try $0.operation.request.network.proxyAuthMethods.set(.negotiate, $1, requiring: "SPNEGO")
        }),
      Option(
        "proxy-anyauth", "Log in to the proxy by the safest way it offers",
        .toggle { $0.operation.request.network.proxyAuthMethods.set(.any, $1) }),
      Option(
        "proxy-service-name", "The proxy's service name for Negotiate",
        .curlText("name", CURLOPT_PROXY_SERVICE_NAME, .proxy)),
      Option(
        "socks5-basic", "Offer SOCKS5 a user and password",
        .toggle { $0.setSOCKSAuthMethod(.basic, $1) }),
      Option(
        "socks5-gssapi", "Offer SOCKS5 GSS-API",
        .toggle {
          if $1 { try Libcurl.require("GSS-API") }
          $0.setSOCKSAuthMethod(.negotiate, $1)
        }),
      Option(
        "socks5-gssapi-nec", "Negotiate GSS-API as NEC's server does",
        .curlToggle(CURLOPT_SOCKS5_GSSAPI_NEC, .proxy)),
      Option(
        "socks5-gssapi-service", "The SOCKS5 proxy's GSS-API service name",
        .curlText("name", CURLOPT_PROXY_SERVICE_NAME, .proxy)),
      Option(
        "proxy-cacert", "Trust these CAs for an HTTPS proxy", narrowsTrust: true,
        .value("file") { $0.operation.request.network.proxyCAFile = try $1.oneLine() }),
      Option(
        "proxy-capath", "Trust this CA directory for an HTTPS proxy",
        .value("dir") { $0.operation.request.network.proxyCADirectory = try $1.oneLine() }),
      Option(
        "proxy-ca-native", "Trust the system's CAs too for an HTTPS proxy", needsWholeName: true,
        .toggle { $0.operation.request.network.addsSystemAuthoritiesForProxy = $1 }),
      Option(
        "proxy-http2", "Offer an HTTPS proxy HTTP/2", detail: "It needs libcurl 8.1.",
        needsWholeName: true,
        .toggle { settings, isOn in
          let isKnown = Libcurl.isAtLeast(8, 1) && Libcurl.features.contains("HTTP2")
          try settings.setHTTPSProxyType(IPCURL_PROXY_HTTPS2, isOn, isKnown: isKnown)
        }),
      Option(
        "proxy-http3", "Offer an HTTPS proxy HTTP/3, if the linked libcurl can",
        needsWholeName: true,
        .toggle { settings, isOn in
          let trial = CurlOption(CURLOPT_PROXYTYPE, IPCURL_PROXY_HTTPS3)
          let isKnown = (try? EasyHandle().apply(trial)) != nil
          try settings.setHTTPSProxyType(IPCURL_PROXY_HTTPS3, isOn, isKnown: isKnown)
        }),
      Option(
        "proxy-crlfile", "The revocation list for an HTTPS proxy", narrowsTrust: true,
        .curlFile("file", CURLOPT_PROXY_CRLFILE, .proxy)),
      Option(
        "proxy-pinnedpubkey", "Require this key of an HTTPS proxy", narrowsTrust: true,
        .curlText("pins|file", CURLOPT_PROXY_PINNEDPUBLICKEY, .proxy)),
      Option(
        "proxy-insecure", "Do not verify an HTTPS proxy's certificate",
        .toggle {
          $0.set(CurlOption(CURLOPT_PROXY_SSL_VERIFYPEER, !$1), .proxy)
          $0.set(CurlOption(CURLOPT_PROXY_SSL_VERIFYHOST, $1 ? 0 : 2), .proxy)
        }),
      Option(
        "proxy-cert", "Show an HTTPS proxy this client certificate", isSecret: true,
        .value("file[:password]") { settings, text in
          let (file, password) = text.certificateAndPassword()
          settings.set(
            CurlOption(CURLOPT_PROXY_SSLCERT, file.isEmpty ? .text(nil) : .file(file)), .proxy)
          if let password { settings.set(CurlOption(CURLOPT_PROXY_KEYPASSWD, password), .proxy) }
        }),
      Option(
        "proxy-cert-type", "The form of --proxy-cert",
        .curlText("type", CURLOPT_PROXY_SSLCERTTYPE, .proxy)),
      Option(
        "proxy-key", "The private key of --proxy-cert",
        .curlFile("file", CURLOPT_PROXY_SSLKEY, .proxy)),
      Option(
        "proxy-key-type", "The form of --proxy-key",
        .curlText("type", CURLOPT_PROXY_SSLKEYTYPE, .proxy)),
      Option(
        "proxy-pass", "The pass phrase of --proxy-key", isSecret: true,
        .curlText("phrase", CURLOPT_PROXY_KEYPASSWD, .proxy)),
      Option(
        "proxy-tlsv1", "Require TLS 1.0 or later of an HTTPS proxy",
        .trigger {
          $0.set(CurlOption(CURLOPT_PROXY_SSLVERSION, Int(CURL_SSLVERSION_TLSv1)), .proxy)
        }),
      Option(
        "proxy-ciphers", "Offer an HTTPS proxy these ciphers",
        .curlText("list", CURLOPT_PROXY_SSL_CIPHER_LIST, .proxy)),
      Option(
        "proxy-tls13-ciphers", "Offer an HTTPS proxy these TLS 1.3 suites",
        .curlText("list", CURLOPT_PROXY_TLS13_CIPHERS, .proxy)),
      Option(
        "proxy-ssl-allow-beast", "Skip the BEAST defence with an HTTPS proxy",
        .toggle {
          $0.set(
            CurlOption(CURLOPT_PROXY_SSL_OPTIONS, $1 ? Int(CURLSSLOPT_ALLOW_BEAST) : 0), .proxy)
        }),
      Option(
        "proxy-tlsuser", "The TLS-SRP user for an HTTPS proxy", isSecret: true,
        .curlText("name", CURLOPT_PROXY_TLSAUTH_USERNAME, .proxy)),
      Option(
        "proxy-tlspassword", "The TLS-SRP password for an HTTPS proxy", isSecret: true,
        .curlText("password", CURLOPT_PROXY_TLSAUTH_PASSWORD, .proxy)),
      Option(
        "proxy-tlsauthtype", "The kind of TLS login to an HTTPS proxy: SRP",
        // SRP is the only kind, and the default. libcurl 7.88 refuses to be told so.
        .value("type") { _, text in try text.choice(["SRP": ()]) }),
    ])
}

extension Settings {
  fileprivate mutating func setSOCKSAuthMethod(_ method: AuthMethods, _ isOn: Bool) {
    var methods = operation.socksAuthMethods ?? []
    methods.set(method, isOn)
    operation.socksAuthMethods = methods
  }

  fileprivate mutating func setHTTPSProxyType(_ type: Int, _ isOn: Bool, isKnown: Bool)
    throws(Failure)
  {
    guard isKnown || !isOn else { throw Failure(.usage, "the linked libcurl was built without it") }
    operation.request.network.httpsProxyType = isOn ? type : nil
  }

  fileprivate mutating func useProxy(_ text: Bytes, _ kind: Proxy.Kind) {
    operation.request.network.proxy = text
    operation.request.network.proxyScheme = kind
  }
}
