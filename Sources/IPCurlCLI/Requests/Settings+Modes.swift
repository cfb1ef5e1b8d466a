import Base

extension Settings {
  /// Applies the options' roles, rules and choices to every operation. It has no other effect.
  mutating func settle(warn: (String) -> Void) throws(Failure) {
    let besideTransfers = operations.contains(where: \.diagnostics.isOrdinary)
    try changeEachOperation { settings throws(Failure) in
      try settings.settleWithMode(besideTransfers: besideTransfers, warn: warn)
      try settings.operation.settleConflicts(warn: warn)
    }
    if proxyMode == nil { try checkReports() }
  }

  /// Drops each default that the mode has no use for, and refuses or warns of each such typed flag.
  ///
  /// - Parameter besideTransfers: Whether any operation of the run is an ordinary transfer.
  private mutating func settleWithMode(besideTransfers: Bool, warn: (String) -> Void)
    throws(Failure)
  {
    // A verdict may rest on a default that is itself refused, so the refused ones go first.
    while case let before = self,
      try !operation.dropDefaults(where: {
        if case .refused = before.verdict(on: $0, besideTransfers) { true } else { false }
      }).isEmpty
    {}
    let settled = self
    try operation.dropDefaults { settled.verdict(on: $0, besideTransfers) != nil }
    var warnings: [String] = []
    for flag in operation.flags.active {
      switch verdict(on: flag, besideTransfers) {
      case .refused(let reason): throw Failure(.usage, "option --\(flag.option.name): \(reason)")
      case .idle(let reason): warnings.append("--\(flag.option.name) is not used \(reason)")
      case nil: break
      }
    }
    operation.warnOfRegions(warn: warn)
    warnings.uniqued.forEach(warn)
  }

  private func verdict(on flag: Flag, _ besideTransfers: Bool) -> Option.Verdict? {
    let diagnostics = operation.diagnostics
    guard flag.isOn, let role = flag.option.role else { return nil }
    if let proxyMode { return role.verdict(ofProxy: proxyMode.flag) }
    if let verdict = flag.option.rule?(self, flag) { return verdict }
    guard !diagnostics.isOrdinary, role != .output || flag.value != "/dev/null" else { return nil }
    if diagnostics.mode == .summarize { return role.verdictOfSummary(traits: flag.option.traits) }
    // A mode refuses to repeat an unsafe request, which a default must not bring about.
    let unsafe: [Option.Choice?] = [.post, .form, .put, .customMethod]
    if flag.isDefault, unsafe.contains(flag.option.choice), !operation.retry.repeatsUnsafe {
      return .idle("without --repeat-unsafe")
    }
    return role.verdict(under: diagnostics, besideTransfers: besideTransfers)
  }
}

extension Operation {
  fileprivate func warnOfRegions(warn: (String) -> Void) {
    guard dns.regionLayer == .commandLine, let last = dns.regions.last else { return }
    if !diagnostics.asksRegions, dns.regions.count > 1 {
      warn("--client-subnet: only \(last.subnet) is used; --probe and --lookup ask for several")
    } else if diagnostics.asksRegions, !request.pin.isEmpty, request.pin.names.isEmpty {
      warn("--client-subnet is not used for the URL's host, whose addresses --ip gives")
    }
  }
}
