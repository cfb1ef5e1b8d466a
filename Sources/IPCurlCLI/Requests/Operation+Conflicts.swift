import Base

extension Operation {
  /// Drops each default that does not go with the command line, and refuses typed flags that do not
  /// go together.
  mutating func settleConflicts(warn: (String) -> Void) throws(Failure) {
    let namesNetrcFile = netrcFile != nil
    try dropDefaultsThatDefeatTypedFlags()
    try dropDefaultsWithoutFiles(warn: warn)
    for (index, one) in Option.Choice.methods.enumerated() {
      for other in Option.Choice.methods.dropFirst(index + 1) {
        try settle(one, other, warn: warn) { _, _ in
          "A request has one method, but the options ask for \(one.rawValue) and \(other.rawValue)"
        }
      }
    }
    let changesMethod = request.customMethod ?? "GET" != "GET"
    for other in Option.Choice.methods + (changesMethod ? [.range, .customMethod] : [.range]) {
      try settle(.download, other, warn: warn) {
        "--\($0) makes a GET for a whole file, and so excludes --\($1)"
      }
    }
    for other: Option.Choice in [.range, .nameFromHeader, .noClobber, .removeOnError] {
      try settle(.resume, other, warn: warn) { "--\($0) and --\($1) exclude each other" }
    }
    try settle(.unixSocket, .address, warn: warn) { "--\($1) has no meaning with --\($0)" }
    // The usual netrc file must not take the place of one that is missing.
    if namesNetrcFile, netrcFile == nil { request.netrc = .ignored }
  }

  /// These pairs are not refused if both are typed, but one of them then has no effect or fails.
  private mutating func dropDefaultsThatDefeatTypedFlags() throws(Failure) {
    var pairs: [(dropped: Option.Choice, typed: Option.Choice)] = [(.insecure, .trustRule)]
    if request.tls.minVersion?.rawValue ?? 0 > request.tls.maxVersion?.rawValue ?? .max,
      request.tls.maxVersion != .any
    {
      pairs += [(.leastTLSVersion, .greatestTLSVersion), (.greatestTLSVersion, .leastTLSVersion)]
    }
    let pin = request.pin
    if pin.names.isEmpty, !pin.addresses.contains(where: { $0.family == request.network.family }) {
      pairs.append((.family, .address))
    }
    for pair in pairs where lastFlag(for: pair.typed)?.flag.isDefault == false {
      try dropDefaults { $0.option.choice == pair.dropped }
    }
  }

  private mutating func dropDefaultsWithoutFiles(warn: (String) -> Void) throws(Failure) {
    let certificate = request.tls.clientCertificate
    let usesEngine = certificate.isInEngine || certificate.keyType?.lowercased == "eng"
    let dropped = try dropDefaults { flag in
      let isInEngine = flag.namesToken || (flag.has(.mayHoldKey) && usesEngine)
      return flag.has(.optionalFile) && !flag.path.isEmpty && !isInEngine
        && FileSystem.status(of: flag.path) == nil
    }
    for flag in dropped {
      warn(flag.notUsed(because: "there is no file '\(flag.path)'"))
    }
  }

  /// A default gives way to a typed flag without a word. Of two defaults the earlier gives way, with
  /// a warning.
  private mutating func settle(
    _ one: Option.Choice, _ other: Option.Choice, warn: (String) -> Void,
    message: (_ oneName: String, _ otherName: String) -> String
  ) throws(Failure) {
    guard let first = lastFlag(for: one), let second = lastFlag(for: other) else { return }
    let text = message(first.flag.option.name, second.flag.option.name)
    // The default files are read before the command line.
    let (earlier, later) = first.order < second.order ? (first, second) : (second, first)
    guard earlier.flag.isDefault else { throw Failure(.usage, text) }
    if later.flag.isDefault { warn(earlier.flag.notUsed(because: text)) }
    try dropDefaults { $0.option.choice == earlier.flag.option.choice }
  }

  /// `nil` if the choice has not been made.
  private func lastFlag(for choice: Option.Choice) -> (flag: Flag, order: Int)? {
    guard flags.contains(where: { $0.option.choice == choice }),
      choice != .post || !body.goesInQuery,
      choice != .put || uploads.contains(where: { !$0.isEmpty })
    else { return nil }
    return zip(flags.active, 0...).filter { flag, _ in flag.option.choice == choice }.last
  }
}

extension Flag {
  fileprivate func notUsed(because cause: String) -> String {
    "\(place?.path ?? ""): --\(option.name) is not used: \(cause)"
  }
}
