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
}
