import Base
import Diagnostics

extension Operation {
  /// Drops each default that the mode has no use for. A typed flag of that kind is refused, or else
  /// `IdleFlags` warns of it.
  mutating func settleWithMode(warn: (String) -> Void) throws(Failure) {
    try settleDiagnosticFlags()
    settleRegions(warn: warn)
    if retry.repeatsUnsafe, diagnostics.isOrdinary, retry.limit == 0,
      origins.file(of: Choice.repeatsUnsafe.flags) == nil
    {
      warn("--repeat-unsafe is not used without --retry")
    }
    if request.isRaw == true { diagnostics.checks.seeDecodedBody = false }
    guard !diagnostics.isOrdinary else { return }
    let flag = diagnostics.modeFlag
    if diagnostics.mode == .lookup {
      try drop(.retry, "--retry is for a request, and --lookup makes none")
      try drop(.address, "--ip is for a request, and --lookup makes none")
      let check = diagnostics.checks.firstFlag ?? ""
      try drop(.checks, "option \(check): it works only with a request, and --lookup makes none")
      try drop(.reportedHeaders, "option --report-header: --lookup gets no response")
    } else {
      try drop(.httpCache, "\(flag) measures the server, so it cannot be used with --http-cache")
      for method in [Choice.post, .form, .put, .customMethod]
      where !retry.repeatsUnsafe && origins.file(of: method.flags) != nil {
        method.undo(&self)
      }
    }
    for choice in Choice.outputs {
      try drop(
        choice,
        "option --\(choice.flags[0]): \(flag) keeps no reply; --report-file saves its report")
    }
    if origins.file(of: ["write-out"]) != nil { output.writeOut = nil }
  }

  private mutating func settleDiagnosticFlags() throws(Failure) {
    let mode = diagnostics.mode
    if mode == .lookup || mode == .compare {
      try drop(.watch, "option --watch: it works only with a transfer or --probe")
    } else {
      try drop(.asksAll, "option --all: it works only with --lookup or --compare")
    }
    if mode == .lookup || diagnostics.isOrdinary {
      try drop(.runs, "option --runs: it works only with --compare, --probe or --watch")
    }
    if mode == .lookup || (diagnostics.isOrdinary && diagnostics.checks.isEmpty) {
      try drop(
        .repeatsUnsafe,
        "option --repeat-unsafe: it works only with a check, --compare, --probe or --watch")
    }
    if diagnostics.watchInterval == nil, diagnostics.runs ?? 0 > DiagnosticOptions.runLimit {
      try drop(.runs, "option --runs: without --watch, there may be at most 10,000")
    }
    if mode != .probe {
      try drop(.sameResponses, "option --expect-same: it works only with --probe")
    }
    if mode != .transfer {
      try drop(.timing, "option --timing: it works only with an ordinary transfer")
    }
    let isOmitted = diagnostics.baseline == .omitted
    if mode == .transfer || (mode == .lookup && !diagnostics.asksAll && !isOmitted) {
      try drop(
        .baseline, "option --baseline: it works only with --compare, --probe or --lookup --all")
    } else if mode == .compare, isOmitted {
      try drop(.baseline, "option --baseline: --compare needs one for its direct route")
    }
  }

  mutating func settleRegions(warn: (String) -> Void) {
    if diagnostics.mode == .lookup || diagnostics.mode == .probe {
      diagnostics.regions = dns.regions
      if !request.addresses.isEmpty, dns.regionLayer == .commandLine {
        warn("--client-subnet is not used for the URL's host, whose addresses --ip gives")
      }
    } else if let last = dns.regions.last, dns.regions.count > 1, dns.regionLayer == .commandLine {
      warn("--client-subnet: only \(last.subnet) is used; --probe and --lookup ask for several")
    }
  }

  /// For a choice that cannot be used. It is an error only if it was typed.
  mutating func drop(_ choice: Choice, _ message: @autoclosure () -> String) throws(Failure) {
    guard choice.isMade(self) else { return }
    guard origins.file(of: choice.flags) != nil else { throw Failure(.usage, message()) }
    choice.undo(&self)
  }
}
