import Base
import Curl

/// The text of `--help` and `--version`.
enum Help {
  static func text(for errand: Settings.Errand, environment: Environment) throws(Failure) -> String
  {
    guard case .version = errand else {
      return OptionTable.all.map { "--\($0.name)".padded(right: 28) + "\($0.summary)\n" }.joined()
    }
    return """
      ipcurl \(version) \(Libcurl.version)
      Protocols: http https
      Features: HTTPDNS \(Libcurl.features.joined(separator: " "))

      """
  }
}
