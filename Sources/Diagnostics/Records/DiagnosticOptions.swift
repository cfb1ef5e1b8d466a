import Base
import HTTPDNS

/// What the flags under "Reports and checks" ask of one request.
package struct DiagnosticOptions {
  package enum Mode: String { case transfer, lookup, compare, probe, summarize }

  /// One value of `--client-subnet`.
  package struct Region: Hashable {
    /// The network itself, unless the user gave a name.
    let name: String
    package let subnet: Subnet

    package init(name: Bytes?, subnet: Subnet) {
      self.name = name?.string ?? subnet.description
      self.subnet = subnet
    }
  }

  package static let defaultRuns = 20
  /// Without `--watch`, every run's times are kept.
  package static let runLimit = 10_000

  package var mode = Mode.transfer
  package var showsTiming = false
  package var asksAll = false
  package var runs: Int?
  /// The time from the start of one round of `--watch` to the start of the next.
  package var watchInterval: Seconds?
  /// The DNS that users would have without HTTPDNS. `nil` under `--baseline none`.
  package var baseline: Resolver? = .system
  package var regions: [Region] = []
  package var checks = Checks()
  /// The names that `--report-header` gives.
  package var reportedHeaders: [Bytes] = []

  package init() {}

  /// A transfer that is made once, and whose response is kept.
  package var isOrdinary: Bool { mode == .transfer && watchInterval == nil }

  /// A mode that sends the request many times.
  package var repeatsRequest: Bool { !isOrdinary && mode != .lookup && mode != .summarize }

  /// Whether the resolvers are asked for each `--client-subnet`, and not only for the last.
  package var asksRegions: Bool { mode == .lookup || mode == .probe }

  /// The flag that chose the mode, for a message about one that is not ordinary.
  package var modeFlag: String { mode == .transfer ? "--watch" : "--\(mode.rawValue)" }
}
