import Base
import CCurl
import Curl
import TLS

extension OptionGroup {
  static let tls = OptionGroup(
    name: "tls", title: "TLS and client certificates", role: .request, traits: .decidesTrust,
    categories: [.tls],
    options: [
      Option(
        "cacert", "Trust these CAs in place of the system's",
        detail: """
          The file is PEM or DER. To add to the system's certificates, use --trust.
          """, role: .everyMode, traits: .narrowsTrust,
        .value(.file) { $0.operation.trust.caFile = try $1.nonEmpty() }),
      Option(
        "capath", "Trust the CAs in this hashed directory too", role: .everyMode,
        .value(.directory) { $0.operation.trust.caDirectory = try $1.nonEmpty() }),
      Option(
        "ca-native", "Trust the system's CAs too, beside --cacert",
        detail: "It also adds them to those that CURL_CA_BUNDLE and its like name.",
        role: .connection, traits: .needsWholeName,
        .toggle { $0.operation.trust.addsSystemAuthorities = $1 }),
      Option(
        "dump-ca-embed", "Print the CAs built into the program (none)",
        traits: [.needsWholeName, .needsOwnProcess], categories: [.http, .proxy],
        .trigger { $0.infoCommand = .embeddedAuthorities }),
      Option(
        "pinnedpubkey", "Require this key: sha256//..., or a file",
        detail: """
          A pin is sha256// and the base64 SHA-256 of the server's public key; join several with
          semicolons. A file holds a public key or a certificate. It is checked under -k too, and a
          mismatch exits 90.
          """, role: .certificateRule, traits: .narrowsTrust,
        .value(.path("pins|file")) { $0.operation.trust.keyPins = $1.isEmpty ? nil : $1 }),
      Option(
        "insecure", short: "k", "Do not verify the server's certificate",
        detail: """
          Anyone on the path can then read and change the transfer. For a private or self-signed
          certificate, --trust keeps the check.
          """, choice: .insecure,
        .toggle { $0.operation.trust.verifies = !$1 }),
      Option(
        "crlfile", "Refuse the certificates that this list revokes", traits: .narrowsTrust,
        .curlFile(CURLOPT_CRLFILE, .tls)),
      Option(
        "cert-status", "Require a good stapled OCSP reply", traits: .narrowsTrust,
        .curlToggle(CURLOPT_SSL_VERIFYSTATUS, .tls)),
      Option(
        "cert", short: "E", "Show this client certificate",
        detail: #"""
          The key is in the same file, or in --key's. Write a colon in the file's name as \: to keep
          it from starting the password.
          """#, traits: [.secretPassword, .optionalFile, .mayHoldKey],
        .value(.path("file[:password]")) { settings, text in
          let (file, password) = text.certificateAndPassword()
          settings.operation.request.tls.clientCertificate.file = file
          if let password { settings.set(CurlOption(CURLOPT_KEYPASSWD, password), .tls) }
        }),
      Option(
        "cert-type", "Its form: PEM, DER, P12 or ENG",
        .value(.words("type", ["PEM", "DER", "P12", "ENG"])) {
          $0.operation.request.tls.clientCertificate.fileType = try $1.oneLine()
        }),
      Option(
        "key", "The client certificate's private key", traits: [.optionalFile, .mayHoldKey],
        .value(.file) { $0.operation.request.tls.clientCertificate.key = try $1.oneLine() }),
      Option(
        "key-type", "The key's form: PEM, DER or ENG",
        .value(.words("type", ["PEM", "DER", "ENG"])) {
          $0.operation.request.tls.clientCertificate.keyType = try $1.oneLine()
        }),
      Option(
        "pass", "The private key's pass phrase", traits: .secret, categories: [.auth],
        .curlText("phrase", CURLOPT_KEYPASSWD, .tls)),
      Option(
        "engine", "Use this OpenSSL engine", traits: .needsOwnProcess,
        .value("name") { settings, name in
          guard name != "list" else {
            throw Failure(.usage, "to list engines, run 'openssl engine'")
          }
          settings.set(CurlOption(CURLOPT_SSLENGINE, try name.nonEmpty()), .tls)
        }),
      Option(
        "tlsv1", short: "1", "Require TLS 1.0 or later",
        .trigger { $0.operation.request.tls.minVersion = .any }),
      Option(
        "tlsv1.0", "Require TLS 1.0 or later",
        .trigger { $0.operation.request.tls.minVersion = .v10 }),
      Option(
        "tlsv1.1", "Require TLS 1.1 or later", choice: .leastTLSVersion,
        .trigger { $0.operation.request.tls.minVersion = .v11 }),
      Option(
        "tlsv1.2", "Require TLS 1.2 or later", choice: .leastTLSVersion,
        .trigger { $0.operation.request.tls.minVersion = .v12 }),
      Option(
        "tlsv1.3", "Require TLS 1.3 or later", choice: .leastTLSVersion,
        .trigger { $0.operation.request.tls.minVersion = .v13 }),
      Option(
        "tls-max", "Offer no later version than this: 1.0 to 1.3", choice: .greatestTLSVersion,
        .value(.words("version", ["1.0", "1.1", "1.2", "1.3", "default"])) {
          $0.operation.request.tls.maxVersion = try $1.choice([
            "default": .any, "1.0": .v10, "1.1": .v11, "1.2": .v12, "1.3": .v13,
          ])
        }),
      Option(
        "ciphers", "Offer these ciphers, up to TLS 1.2",
        .value("list") { $0.operation.request.tls.ciphers = try $1.oneLine() }),
      Option(
        "tls13-ciphers", "Offer these TLS 1.3 cipher suites",
        .curlText("list", CURLOPT_TLS13_CIPHERS, .tls)),
      Option(
        "curves", "Offer these key exchange groups", .curlText("list", CURLOPT_SSL_EC_CURVES, .tls)),
      Option(
        "sigalgs", "Offer these signature algorithms",
        detail: "Separate OpenSSL's names with colons: ECDSA+SHA256:ed25519.",
        traits: .needsWholeName,
        .value("list") {
          $0.operation.request.tls.signatureAlgorithms =
            $1.isEmpty ? nil : try SignatureAlgorithms($1)
        }),
      Option(
        "ech", "Encrypt the ClientHello, if the linked libcurl can",
        detail: """
          The value is false, grease, true, hard, pn:NAME, or ecl: and a configuration in base64 or
          @FILE. ipcurl does not look the configuration up in DNS, so true and hard need an ecl:.
          """, traits: .needsWholeName,
        .valueOrFile(.textOrFile("config"), marker: "ecl:@", purpose: "ECH file") {
          settings, argument in
          let value =
            switch argument {
            case .text(let text): try text.nonEmpty()
            case .file(_, let text): "ecl:" + text.trimmed
            }
          // libcurl's option is set once for the mode, once for `ecl:` and once for `pn:`.
          settings.operation.request.tls.passThrough.append(
            CurlOption(IPCURL_OPT_ECH, .text(value), flag: "--ech"))
        }),
      Option(
        "no-alpn", "Send no ALPN, and so speak no HTTP/2", categories: [.http],
        .toggle { $0.set(CurlOption(CURLOPT_SSL_ENABLE_ALPN, !$1), .tls) }),
      Option("no-npn", "Send no NPN (always so)", categories: [.http], .toggle { _, _ in }),
      Option(
        "no-sessionid", "Resume no TLS sessions",
        .toggle { $0.set(CurlOption(CURLOPT_SSL_SESSIONID_CACHE, !$1), .tls) }),
      Option(
        "ssl-allow-beast", "Skip the BEAST defence, for old servers",
        .toggle {
          $0.set(CurlOption(CURLOPT_SSL_OPTIONS, $1 ? Int(CURLSSLOPT_ALLOW_BEAST) : 0), .tls)
        }),
      Option("ssl-no-revoke", "Fetch no revocation lists (always so)", .toggle { _, _ in }),
      Option(
        "ssl-revoke-best-effort", "Bear missing revocation lists (always so)", .toggle { _, _ in }),
    ])
}
