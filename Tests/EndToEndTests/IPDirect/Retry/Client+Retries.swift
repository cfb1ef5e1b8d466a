import Foundation
import Lab
import Testing

extension Client {
  /// Fetches with three quick retries.
  func retrying(_ arguments: any Arguments...) throws -> Outcome {
    try fetch("--retry", 3, "--retry-delay", "0.01", arguments.flatMap(\.rawArguments))
  }

  /// The files in the working directory, without the DNS cache.
  var visibleFiles: [String] { home.files().filter { !$0.hasPrefix(".cache/") } }
}

extension WebServer {
  /// Gives these replies in order, and the last one from then on.
  static func replying(_ replies: Reply..., tls: TLS? = nil) throws -> WebServer {
    let remaining = Locked(replies[...])
    return try WebServer(tls: tls) { _ in
      remaining.update { $0.count > 1 ? $0.removeFirst() : $0[$0.startIndex] }
    }
  }
}

extension Trait where Self == ConditionTrait {
  /// For tests of what a later run learns from an unfinished file.
  static var extendedAttributes: Self {
    .enabled("needs extended attributes in the temporary directory") {
      let path = try Scratch().write("trial", "")
      return try Command("setfattr", "-n", "user.trial", path).run().code == 0
    }
  }
}
