import Base
import Curl
import TLS

extension Libcurl {
  /// Starts the library, and turns on the parts of its trace that the settings name.
  static func start(tracing settings: ConsoleSettings, warn: (String) -> Void) throws(Failure) {
    try start(with: OpenSSL.version)
    guard let components = settings.traceComponents, !trace(components: components) else { return }
    for name in settings.namedComponents where name.removingPrefix("+") ?? name != "all" {
      guard !name.hasPrefix("-") else { continue }
      warn("--trace-config: libcurl \(release) cannot trace '\(name.taking(60))'; that needs 8.3")
    }
  }
}
