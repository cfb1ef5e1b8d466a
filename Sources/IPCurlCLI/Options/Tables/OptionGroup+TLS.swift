import Base
import CCurl
import Connect
import Curl
import TLS

extension OptionGroup {
  static let tls = OptionGroup(
    name: "tls", title: "TLS and client certificates",
    options: [
      Option(
        "cacert", "Trust these CAs in place of the system's",
        detail: """
          The file is PEM or DER. To add to the system's certificates, use --trust.
          """, narrowsTrust: true,
        .value("file") { $0.operation.trust.caFile = try $1.nonEmpty() }),
      Option(
        "capath", "Trust the CAs in this hashed directory too",
        .value("dir") { $0.operation.trust.caDirectory = try $1.nonEmpty() }),
      Option(
        "ca-native", "Trust the system's CAs too, beside --cacert",
        detail: "It also adds them to those that CURL_CA_BUNDLE and its like name.",
        needsWholeName: true, .toggle { $0.operation.trust.addsSystemAuthorities = $1 }),
      Option(
        "dump-ca-embed", "Print the CAs built into the program (none)", needsWholeName: true,
        .trigger { $0.infoCommand = .embeddedAuthorities }),
      Option(
        "pinnedpubkey", "Require this key: sha256//..., or a file",
        detail: """
          A pin is sha256// and the base64 SHA-256 of the server's public key; join several with
          semicolons. A file holds a public key or a certificate. It is checked under -k too, and a
          mismatch exits 90.
          """, narrowsTrust: true,
        .value("pins|file") { $0.operation.trust.keyPins = $1.isEmpty ? nil : $1 }),
      Option(
        "insecure", "k", "Do not verify the server's certificate",
        detail: """
          Anyone on the path can then read and change the transfer. For a private or self-signed
          certificate, --trust keeps the check.
          """,
        .toggle { $0.operation.trust.verifies = !$1 }),
      Option(
        "crlfile", "Refuse the certificates that this list revokes", narrowsTrust: true,
        .curlFile("file", CURLOPT_CRLFILE, .tls)),
      Option(
        "cert-status", "Require a good stapled OCSP reply", narrowsTrust: true,
        .curlToggle(CURLOPT_SSL_VERIFYSTATUS, .tls)),
      Option(
        "cert", "E", "Show this client certificate",
        detail: #"""
          The key is in the same file, or in --key's. Write a colon in the file's name as \: to keep
          it from starting the password.
          """#, isSecret: true,
        .value("file[:password]") { settings, text in
          let (file, password) = text.certificateAndPassword()
          settings.operation.request.tls.clientCertificate.file = file
          if let password { settings.set(CurlOption(CURLOPT_KEYPASSWD, password), .tls) }
        }),
      Option(
        "cert-type", "Its form: PEM, DER, P12 or ENG",
        .value("type") { $0.operation.request.tls.clientCertificate.fileType = try $1.oneLine() }),
      Option(
        "key", "The client certificate's private key",
        .value("file") { $0.operation.request.tls.clientCertificate.key = try $1.oneLine() }),
      Option(
        "key-type", "The key's form: PEM, DER or ENG",
        .value("type") { $0.operation.request.tls.clientCertificate.keyType = try $1.oneLine() }),
      Option(
        "pass", "The private key's pass phrase", isSecret: true,
        .curlText("phrase", CURLOPT_KEYPASSWD, .tls)),
      Option(
        "engine", "Use this OpenSSL engine",
        .value("name") { settings, name in
          guard name != "list" else {
            throw Failure(.usage, "to list engines, run 'openssl engine'")
          }
          let engine = CurlOption(CURLOPT_SSLENGINE, .text(try name.nonEmpty()), flag: "--engine")
          settings.set(engine, .tls)
        }),
      Option(
        "tlsv1", "1", "Require TLS 1.0 or later",
        .trigger { $0.operation.request.tls.minVersion = .any }),
      Option(
        "tlsv1.0", "Require TLS 1.0 or later",
        .trigger { $0.operation.request.tls.minVersion = .v10 }),
      Option(
        "tlsv1.1", "Require TLS 1.1 or later",
        .trigger { $0.operation.request.tls.minVersion = .v11 }),
      Option(
        "tlsv1.2", "Require TLS 1.2 or later",
        .trigger { $0.operation.request.tls.minVersion = .v12 }),
      Option(
        "tlsv1.3", "Require TLS 1.3 or later",
        .trigger { $0.operation.request.tls.minVersion = .v13 }),
      Option(
        "tls-max", "Offer no later version than this: 1.0 to 1.3",
        .value("version") {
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
        detail: "Separate OpenSSL's names with colons: ECDSA+SHA256:ed25519.", needsWholeName: true,
        .value("list") {
          $0.operation.request.tls.signatureAlgorithms =
            $1.isEmpty ? nil : try SignatureAlgorithms($1)
        }),
      Option(
        "ech", "Encrypt the ClientHello, if the linked libcurl can",
        detail: """
          The value is false, grease, true, hard, pn:NAME, or ecl: and a configuration in base64 or
          @FILE. ipcurl does not look the configuration up in DNS, so true and hard need an ecl:.
          """, needsWholeName: true,
        .value("config") { try $0.addECH($1) }),
      Option(
        "no-alpn", "Send no ALPN, and so speak no HTTP/2",
        .toggle { $0.set(CurlOption(CURLOPT_SSL_ENABLE_ALPN, !$1), .tls) }),
      Option("no-npn", "Send no NPN (always so)", .toggle { _, _ in }),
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
      Option(
        "tlsuser", "The TLS-SRP user", isSecret: true,
        .curlText("name", CURLOPT_TLSAUTH_USERNAME, .firstOrigin)),
      Option(
        "tlspassword", "The TLS-SRP password", isSecret: true,
        .curlText("password", CURLOPT_TLSAUTH_PASSWORD, .firstOrigin)),
      Option(
        "tlsauthtype", "The kind of TLS login: SRP",
        .value("type") {
          try Libcurl.require("TLS-SRP")
          $0.set(
            CurlOption(CURLOPT_TLSAUTH_TYPE, try $1.choice(["SRP": Bytes("SRP")])), .firstOrigin)
        }),
    ])
}

extension Settings {
  /// libcurl's option is set once for the mode, once for `ecl:` and once for `pn:`.
  fileprivate mutating func addECH(_ text: Bytes) throws(Failure) {
    var value = try text.nonEmpty()
    if let path = text.removingPrefix("ecl:@") {
      value = "ecl:" + (try TextFile.read(path, purpose: "ECH file")).trimmed
    }
    operation.request.tls.passThrough.append(
      CurlOption(IPCURL_OPT_ECH, .text(value), flag: "--ech"))
  }
}
