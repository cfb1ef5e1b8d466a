import Base

extension OptionGroup {
  static let trust = OptionGroup(
    name: "trust", title: "Private certificates and pins", role: .request,
    traits: [.needsWholeName, .decidesTrust], categories: [.tls],
    options: [
      Option(
        "trust", "Trust these certificates as well as the system's",
        detail: """
          The file is PEM or DER, and holds CAs or a server's own self-signed certificate. Names and
          dates are still checked, which makes this the safe alternative to -k. Repeat the flag for
          more files.
          """, role: .everyMode, traits: [.optionalFile, .inShortHelp], choice: .trustRule,
        .value(.file) { $0.operation.trust.extraFiles.append(try $1.nonEmpty()) }),
      Option(
        "pin-cert", "Require this certificate in the verified chain",
        detail: """
          The chain must verify as usual, and also hold a certificate from the file (PEM or DER).
          Otherwise nothing is sent and the exit code is 90, as it is for plain HTTP. With HOST= the
          pin is for that host alone. Repeat the flag to allow several certificates.

            --pin-cert api.example.com=leaf.pem
          """, role: .certificateRule, traits: .narrowsTrust, choice: .trustRule,
        .value(.path("[host=]file")) {
          $0.operation.trust.certificatePins.append(try $1.nonEmpty())
        }),
      Option(
        "ats", "Apply Apple's App Transport Security rules",
        detail: """
          Shows whether an app under those rules could reach the URL. Every hop needs HTTPS (else
          exit 1), TLS 1.2 or later with forward secrecy (else 35), and a certificate signed with
          SHA-256 or better, with an RSA key of 2048 bits or an elliptic curve key of 256 (else 60).
          """, role: .certificateRule, traits: .narrowsTrust, choice: .trustRule,
        .toggle { $0.operation.trust.appliesATS = $1 }),
      Option(
        "no-sni", "Send no SNI, and still verify the URL's name",
        detail: """
          The server then picks a certificate without knowing the name, so this suits one that
          serves a single site.
          """,
        .toggle { $0.operation.trust.sendsServerName = !$1 }),
      Option(
        "verify-name", "Verify the certificate against this name",
        detail: """
          For a server whose certificate names something else than the URL's host, as when the URL
          holds an address. A host that a redirect leads to is verified against its own name.

            --verify-name example.com https://192.0.2.7/
          """, role: .certificateRule, traits: [.narrowsTrust, .firstHostOnly], choice: .trustRule,
        .value("name") { settings, text in
          guard let name = IPAddress(text) == nil ? (try? Hostname(text))?.bytes : text else {
            throw text.usageError("a host name")
          }
          settings.operation.trust.verifyName = name
        }),
    ])
}
