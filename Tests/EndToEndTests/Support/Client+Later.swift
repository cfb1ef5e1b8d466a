import Lab
import Testing

extension Client {
  /// The same user, for whose runs the machine has been up that many seconds longer. That ages every
  /// record in the DNS cache. Unlike faketime, it works in the static build and under the sanitizer.
  func later(by seconds: Int) -> Client {
    // A worker would keep its own clock.
    var client = plain
    client.program = ["unshare", "--time", "--boottime", "\(seconds)"] + client.program
    return client
  }
}

extension Trait where Self == ConditionTrait {
  /// For tests that use `later(by:)`.
  static var timeNamespace: Self {
    .enabled("needs scripts/isolate, and a kernel with time namespaces") {
      try Lab.isIsolated && Command("unshare", "--time", "true").run().code == 0
    }
  }
}
