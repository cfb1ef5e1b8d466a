import Base
import TLS

extension OptionGroup {
  static let trust = OptionGroup(
    name: "trust", title: "Private certificates and pins", isOurs: true,
    options: [
      Option(
        "trust", "Trust these certificates as well as the system's",
        .value("file") { $0.operation.trust.extraFiles.append(try $1.nonEmpty()) }),
      Option(
        "pin-cert", "Require this certificate in the verified chain",
        .value("[host=]file") { $0.operation.trust.certificatePins.append(try $1.nonEmpty()) }),
      Option(
        "ats", "Apply Apple's App Transport Security rules",
        .toggle { $0.operation.trust.appliesATS = $1 }),
      Option(
        "no-sni", "Send no SNI, and still verify the URL's name",
        .toggle { $0.operation.trust.sendsServerName = !$1 }),
      Option(
        "verify-name", "Verify the certificate against this name",
        .value("name") { settings, text in
          guard let name = IPAddress(text) == nil ? (try? Hostname(text))?.bytes : text else {
            throw text.refusal("a host name")
          }
          settings.operation.trust.verifyName = name
        }),
    ])
}
