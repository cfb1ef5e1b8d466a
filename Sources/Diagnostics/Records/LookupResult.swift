import Base
import HTTPDNS

/// What `--lookup` learned about one name.
struct LookupResult {
  let name: String
  var answers: [LookupAnswer] = []
  /// Why `--all` asked no resolver but the system's.
  var reasonForSystem: Route.SystemReason?

  /// Why there is no address, if there is none.
  var cause: String? {
    guard answers.allSatisfy(\.addresses.isEmpty) else { return nil }
    return answers.map { answer in
      (answer.resolver.map { "\($0): " } ?? "") + (answer.error ?? "no address")
    }.joined(separator: "; ")
  }

  /// Those that did not come from system DNS.
  var resolversAddresses: [IPAddress] {
    answers.filter { !$0.isBaseline && $0.source != .fallback && $0.source != .system }
      .flatMap(\.addresses)
  }

  var isDenied: Bool {
    resolversAddresses.isEmpty && answers.contains { !$0.isBaseline && $0.isDenial }
  }

  /// The resolvers were asked, and have said nothing of the name.
  var isUnanswered: Bool {
    resolversAddresses.isEmpty && !isDenied
      && answers.contains { !$0.isBaseline && ($0.source == .fallback || $0.error != nil) }
  }

  var notes: [String] {
    if let reasonForSystem { return ["Only system DNS was asked for \(name): \(reasonForSystem)."] }
    let others = answers.filter { !$0.isBaseline }.flatMap(\.addresses)
    guard let baseline = answers.first(where: \.isBaseline), !baseline.addresses.isEmpty,
      !others.isEmpty, !baseline.addresses.contains(where: others.contains)
    else { return [] }
    return [
      "The baseline shares no address for \(name) with the other resolvers. CDNs do that too;"
        + " --probe tells whether its addresses serve the name."
    ]
  }
}

extension [LookupResult] {
  /// For a report that leaves out the answers of system DNS.
  var failureOfResolvers: Failure? {
    first(where: \.isUnanswered).map {
      Failure(
        .couldNotResolveHost,
        "Could not resolve host: \($0.name) (no resolver answered, and --report hosts leaves out"
          + " system DNS)")
    }
  }

  var failure: Failure? {
    let failed = filter { $0.cause != nil }
    guard let first = failed.first, let cause = first.cause else { return nil }
    let more = failed.count > 1 ? ", and \(failed.count - 1) more" : ""
    return Failure(.couldNotResolveHost, "Could not resolve host: \(first.name) (\(cause))\(more)")
  }
}
