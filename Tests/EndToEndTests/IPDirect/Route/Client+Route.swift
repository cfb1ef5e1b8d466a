import Lab
import Testing

extension Client {
  /// Fetches, and gives the `%{dns_source}` of a success, or else a description of the failure.
  func source(_ arguments: any Arguments...) throws -> String {
    let outcome = try fetch(
      "-o", "/dev/null", "-w", "%{dns_source}", arguments.flatMap(\.rawArguments))
    return outcome.code == 0 ? outcome.out : outcome.description
  }

  /// Fetches, and gives the addresses of the final hop's attempts, in order.
  func attempts(_ arguments: any Arguments...) throws -> [String] {
    let record = try fetch("--report", "json", arguments.flatMap(\.rawArguments)).report()
    return record["hops"].array.last?["attempts"].array.compactMap { $0["address"].string } ?? []
  }
}

extension Trait where Self == ConditionTrait {
  /// For tests that need the lab's system DNS, its `/etc/hosts`, low ports or mounts.
  static var isolated: Self { .enabled(if: Lab.isIsolated, "needs scripts/isolate") }
  static var ipv6: Self { .enabled(if: Lab.hasIPv6, "needs ::1") }
  /// For tests that put a `SystemStore` in place.
  static var systemStore: Self {
    .enabled(
      if: Lab.isIsolated && (LoadedLibcurl.isThatOfSystemCurl || LoadedLibcurl.isStatic),
      "needs scripts/isolate, and a libcurl that has no CA store of its own")
  }
  static var kerberos: Self { .enabled(if: LoadedLibcurl.has("GSS-API"), "needs GSS-API") }
}
