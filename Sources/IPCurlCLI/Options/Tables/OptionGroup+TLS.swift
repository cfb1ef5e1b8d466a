import Base
import CCurl
import Curl

extension OptionGroup {
  static let tls = OptionGroup(
    name: "tls", title: "TLS and client certificates",
    options: [
      Option(
        "cacert", "Trust these CAs in place of the system's",
        detail: """
          The file is PEM or DER. To add to the system's certificates, use --trust.
          """,
        .value("file") { $0.operation.trust.caFile = try $1.nonEmpty() }),
      Option(
        "capath", "Trust the CAs in this hashed directory too",
        .value("dir") { $0.operation.trust.caDirectory = try $1.nonEmpty() }),
      Option(
        "pinnedpubkey", "Require this key: sha256//..., or a file",
        detail: """
          A pin is sha256// and the base64 SHA-256 of the server's public key; join several with
          semicolons. A file holds a public key or a certificate. It is checked under -k too, and a
          mismatch exits 90.
          """,
        .value("pins|file") { $0.operation.trust.keyPins = $1.isEmpty ? nil : $1 }),
      Option(
        "insecure", "k", "Do not verify the server's certificate",
        detail: """
          Anyone on the path can then read and change the transfer. For a private or self-signed
          certificate, --trust keeps the check.
          """,
        .toggle { $0.operation.trust.verifies = !$1 }),
      Option(
        "crlfile", "Refuse the certificates that this list revokes",
        .curlText("file", CURLOPT_CRLFILE)),
      Option(
        "cert-status", "Require a good stapled OCSP reply", .curlToggle(CURLOPT_SSL_VERIFYSTATUS)),
      Option(
        "cert", "E", "Show this client certificate",
        detail: #"""
          The key is in the same file, or in --key's. Write a colon in the file's name as \: to keep
          it from starting the password.
          """#, isSecret: true,
        .value("file[:password]") {
          $0.setCertificate($1, CURLOPT_SSLCERT, password: CURLOPT_KEYPASSWD, .identity)
        }),
      Option(
        "cert-type", "Its form: PEM, DER, P12 or ENG",
        .curlText("type", CURLOPT_SSLCERTTYPE, .identity)),
      Option(
        "key", "The client certificate's private key", .curlText("file", CURLOPT_SSLKEY, .identity)),
      Option(
        "key-type", "The key's form: PEM, DER or ENG",
        .curlText("type", CURLOPT_SSLKEYTYPE, .identity)),
      Option(
        "pass", "The private key's pass phrase", isSecret: true,
        .curlText("phrase", CURLOPT_KEYPASSWD, .identity)),
      Option(
        "engine", "Use this OpenSSL engine",
        .value("name") { settings, name in
          guard name != "list" else {
            throw Failure(.usage, "to list engines, run 'openssl engine'")
          }
          let engine = CurlOption(CURLOPT_SSLENGINE, .text(try name.nonEmpty()), flag: "--engine")
          settings.set(engine, .identity)
        }),
      Option(
        "tlsv1", "1", "Require TLS 1.0 or later",
        .trigger { $0.requireTLS(Int(CURL_SSLVERSION_TLSv1)) }),
      Option(
        "tlsv1.0", "Require TLS 1.0 or later",
        .trigger { $0.requireTLS(Int(CURL_SSLVERSION_TLSv1_0)) }),
      Option(
        "tlsv1.1", "Require TLS 1.1 or later",
        .trigger { $0.requireTLS(Int(CURL_SSLVERSION_TLSv1_1)) }),
      Option(
        "tlsv1.2", "Require TLS 1.2 or later",
        .trigger { $0.requireTLS(Int(CURL_SSLVERSION_TLSv1_2)) }),
      Option(
        "tlsv1.3", "Require TLS 1.3 or later",
        .trigger { $0.requireTLS(Int(CURL_SSLVERSION_TLSv1_3)) }),
      Option(
        "tls-max", "Offer no later version than this: 1.0 to 1.3",
        .value("version") { settings, text in
          // libcurl keeps the upper bound in the high half, in the numbers of the lower bound.
          let bound = try text.choice([
            "default": Int(CURL_SSLVERSION_TLSv1), "1.0": Int(CURL_SSLVERSION_TLSv1_0),
            "1.1": Int(CURL_SSLVERSION_TLSv1_1),
            "1.2": Int(CURL_SSLVERSION_TLSv1_2), "1.3": Int(CURL_SSLVERSION_TLSv1_3),
          ])
          settings.set(bits: 0xFFFF << 16, false, in: CURLOPT_SSLVERSION)
          settings.set(bits: bound << 16, true, in: CURLOPT_SSLVERSION)
        }),
      Option(
        "ciphers", "Offer these ciphers, up to TLS 1.2", .curlText("list", CURLOPT_SSL_CIPHER_LIST)),
      Option(
        "tls13-ciphers", "Offer these TLS 1.3 cipher suites",
        .curlText("list", CURLOPT_TLS13_CIPHERS)),
      Option("curves", "Offer these key exchange groups", .curlText("list", CURLOPT_SSL_EC_CURVES)),
      Option(
        "no-alpn", "Send no ALPN, and so speak no HTTP/2",
        .toggle { $0.set(CurlOption(CURLOPT_SSL_ENABLE_ALPN, !$1)) }),
      Option("no-npn", "Send no NPN (always so)", .trigger { _ in }),
      Option(
        "no-sessionid", "Resume no TLS sessions",
        .toggle { $0.set(CurlOption(CURLOPT_SSL_SESSIONID_CACHE, !$1)) }),
      Option(
        "ssl-allow-beast", "Skip the BEAST defence, for old servers",
        .toggle { $0.set(bits: Int(CURLSSLOPT_ALLOW_BEAST), $1, in: CURLOPT_SSL_OPTIONS) }),
      Option("ssl-no-revoke", "Fetch no revocation lists (always so)", .trigger { _ in }),
      Option(
        "ssl-revoke-best-effort", "Bear missing revocation lists (always so)", .trigger { _ in }),
      Option(
        "tlsuser", "The TLS-SRP user", isSecret: true,
        .curlText("name", CURLOPT_TLSAUTH_USERNAME, .firstOrigin)),
      Option(
        "tlspassword", "The TLS-SRP password", isSecret: true,
        .curlText("password", CURLOPT_TLSAUTH_PASSWORD, .firstOrigin)),
      Option(
        "tlsauthtype", "The kind of TLS login: SRP",
        .value("type") {
          $0.set(
            CurlOption(CURLOPT_TLSAUTH_TYPE, try $1.choice(["SRP": Bytes("SRP")])), .firstOrigin)
        }),
    ])
}

extension Settings {
  mutating func setCertificate(
    _ text: Bytes, _ option: CURLoption, password: CURLoption, _ scope: Option.Scope
  ) {
    let parts = text.certificateAndPassword()
    set(CurlOption(option, parts.file.isEmpty ? nil : parts.file), scope)
    if let phrase = parts.password { set(CurlOption(password, phrase), scope) }
  }

  fileprivate mutating func requireTLS(_ version: Int) {
    set(bits: 0xFFFF, false, in: CURLOPT_SSLVERSION)
    set(bits: version, true, in: CURLOPT_SSLVERSION)
  }
}
