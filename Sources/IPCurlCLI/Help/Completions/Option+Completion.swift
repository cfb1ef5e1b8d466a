import Diagnostics
import HTTPDNS

extension Option {
  /// What a shell can offer as a flag's value.
  enum Completion: Hashable {
    case file, directory
    /// Free text, in which `@` starts a file's name.
    case fileAfterAt
    case words([String])
    /// Free text.
    case nothing
  }

  /// `nil` if no value follows the flag.
  var completion: Completion? {
    if let choices { return .words(choices) }
    return placeholder.map { placeholder in
      switch placeholder {
      case "file", "path", "[host=]file", "pins|file", "data|file", "date|file", "file[:password]":
        .file
      case "dir": .directory
      case "data", "format", "header|@file", "url|@file", "name=content", "name=text|@file",
        "addresses|@file":
        .fileAfterAt
      default: .nothing
      }
    }
  }

  /// A choice that ends in `=` or `/` is only the start of a value.
  private var choices: [String]? {
    switch name {
    case "resolver", "baseline":
      Resolver.defaultNames + (name == "baseline" ? ["none"] : []) + [
        "system", "emas,account=", "tencent,account=", "json,url=", "hosts,file=", "https://",
        "tls://", "tcp://", "udp://",
      ]
    case "help": OptionTable.helpTopics
    case "generate": GeneratedFile.allCases.map(\.rawValue)
    case "report": ReportFormat.all.map(\.name)
    case "budget": ["dns=", "connect=", "tls=", "wait=", "transfer=", "ttfb=", "total="]
    case "request": ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
    case "proto-default": ["http", "https"]
    case "tls-max": ["1.0", "1.1", "1.2", "1.3", "default"]
    case "cert-type", "proxy-cert-type": ["PEM", "DER", "P12", "ENG"]
    case "key-type", "proxy-key-type": ["PEM", "DER", "ENG"]
    case "tlsauthtype", "proxy-tlsauthtype": ["SRP"]
    case "delegation": ["none", "policy", "always"]
    default: nil
    }
  }
}
