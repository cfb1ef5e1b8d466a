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
  var failure: Failure? {
    let failed = filter { $0.cause != nil }
    guard let first = failed.first, let cause = first.cause else { return nil }
    let more = failed.count > 1 ? ", and \(failed.count - 1) more" : ""
    return Failure(.couldNotResolveHost, "Could not resolve host: \(first.name) (\(cause))\(more)")
  }
}
