import Base
import HTTPDNS

/// What the flags under "Reports and checks" ask of one request.
package struct DiagnosticOptions {
  package enum Mode: String { case transfer, lookup, compare, probe }

  package static let defaultRuns = 20

  package var mode = Mode.transfer
  package var showsTiming = false
  package var asksAll = false
  package var runs: Int?
  /// `nil` is the system's resolver.
  package var baseline: Resolver?
  package var repeatsUnsafe = false
  package var checks = Checks()

  package init() {}

  /// Refuses a flag that would have no effect in this mode.
  package func validate() throws(Failure) {
    let repeats = mode == .compare || mode == .probe
    let rules: [(flag: String, isGiven: Bool, applies: Bool, need: String)] = [
      ("--all", asksAll, mode == .lookup, "--lookup"),
      ("--runs", runs != nil, mode == .compare, "--compare"),
      ("--baseline", baseline != nil, repeats || asksAll, "--compare, --probe or --lookup --all"),
      ("--repeat-unsafe", repeatsUnsafe, repeats, "--compare or --probe"),
      ("--timing", showsTiming, mode == .transfer, "an ordinary transfer"),
      (
        checks.all.first?.flag ?? "", !checks.isEmpty, mode != .lookup,
        "a request, and --lookup makes none"
      ),
    ]
    for rule in rules where rule.isGiven && !rule.applies {
      throw Failure(.usage, "option \(rule.flag): it works only with \(rule.need)")
    }
    if let runs, runs < 1 { throw Failure(.usage, "option --runs: it must be at least 1") }
  }
}
