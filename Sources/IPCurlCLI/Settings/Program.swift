import Base
import Curl

/// The name that the program goes by. Called by a link named `curl`, it describes itself as curl
/// does, because scripts parse that.
enum Program: String {
  case ipcurl, curl

  init(calledAs name: Bytes) { self = name == "curl" ? .curl : .ipcurl }

  var userAgent: Bytes { self == .curl ? "curl/\(Libcurl.release)" : "ipcurl/\(version)" }

  /// The first line of `--version`.
  var versionLine: String {
    switch self {
    case .ipcurl: "ipcurl \(version) \(Libcurl.version)"
    case .curl: "curl \(Libcurl.release) (\(Libcurl.host)) \(Libcurl.version) ipcurl/\(version)"
    }
  }
}
