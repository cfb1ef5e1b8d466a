import Diagnostics

/// Finds the typed flags that a diagnostic mode accepts and has no use for. They get a warning and
/// no error, because scripts pass the same flags to every call.
enum IdleFlags {
  /// These are about a whole run, so they are idle only if it has no ordinary transfer.
  private static let forOrdinaryRuns = [
    "parallel", "parallel-max", "parallel-max-host", "parallel-immediate", "progress-bar",
    "styled-output",
  ]

  /// These say how to show or save a response.
  private static let forResponses = [
    "include", "show-headers", "suppress-connect-headers", "remote-header-name", "output-dir",
    "create-dirs", "no-clobber", "skip-existing", "remove-on-error", "remote-time", "xattr",
    "continue-at", "no-buffer",
  ]

  private static let forRetries = [
    "retry", "retry-delay", "retry-max-time", "retry-connrefused", "retry-all-errors",
  ]

  /// A mode that asks the resolvers afresh has no use for these.
  private static let forStaleAnswers = ["allow-expired", "max-stale"]

  /// A lookup uses these, and the flags of the groups below. The CAs are for `--doh-url`.
  private static let usedByLookup = [
    "url", "globoff", "resolve", "ipv4", "ipv6", "interface", "max-time", "connect-timeout", "rate",
    "fail-early", "cacert", "capath", "trust",
  ]
  private static let groupsUsedByLookup: [OptionGroup] = [.resolvers, .reports, .proxy, .general]

  static func warnings(for operation: Operation, runHasOrdinaryTransfers: Bool) -> [String] {
    let options = operation.diagnostics
    guard !options.isOrdinary else { return [] }
    return operation.origins.typedFlags.compactMap { flag in
      guard !(runHasOrdinaryTransfers && forOrdinaryRuns.contains(flag)) else { return nil }
      return reason(toIgnore: flag, under: options).map { "--\(flag) is not used by \($0)" }
    }
  }

  /// The mode's flag and the reason, if the mode ignores the flag.
  private static func reason(toIgnore flag: String, under options: DiagnosticOptions) -> String? {
    let mode = options.modeFlag
    if flag == "write-out" {
      return options.mode == .transfer ? nil : "\(mode); --report json has the figures"
    }
    if forOrdinaryRuns.contains(flag) { return "\(mode), which schedules and shows its own work" }
    if forResponses.contains(flag) {
      let isAboutHeaders = options.mode != .lookup && (flag == "include" || flag == "show-headers")
      return mode + (isAboutHeaders ? "; --report-header shows a header" : ", which keeps no reply")
    }
    if options.watchInterval != nil, forRetries.contains(flag) {
      return "--watch, in which each round is one try"
    }
    let asksAfresh = options.mode == .probe || options.mode == .compare || options.asksAll
    if asksAfresh, forStaleAnswers.contains(flag) {
      return "\(mode), which asks the resolvers afresh"
    }
    return options.mode == .lookup && !isUsedByLookup(flag)
      ? "--lookup, which makes no request" : nil
  }

  /// A flag that no mode has any use for has had its warning from the parser.
  private static func isUsedByLookup(_ flag: String) -> Bool {
    guard flag != "tunnel-ip" else { return false }
    return usedByLookup.contains(flag)
      || groupsUsedByLookup.contains { $0.options.contains { $0.name == flag } }
      || !OptionTable.all.contains { $0.name == flag && !$0.isUnsupported }
  }
}
