import Base

/// Every flag. A plain array: searching it costs less than indexing it would on every run.
enum OptionTable {
  static let groups: [OptionGroup] = [
    .resolvers, .trust, .reports, .programs, .request, .body, .output, .redirects, .cookies,
    .caching, .auth, .connection, .limits, .tls, .proxy, .general,
  ]

  /// It stands for a URL on the command line, which unlike `--url` never names a file of URLs.
  static let bareURL = Option("url", "", .value("url") { $0.operation.urls.append($1) })

  static var all: [Option] { groups.flatMap(\.options) }

  /// What `--help` takes besides an option.
  static var helpTopics: [String] { ["all", "category"] + groups.map(\.name) }

  static func option(short letter: UInt8) -> Option? {
    first { $0.short.map { letter == $0 } ?? false }
  }

  /// The option that `--name` means, and whether it is switched on.
  static func option(long typed: Bytes) throws(Failure) -> (option: Option, isOn: Bool) {
    let name = typed.lowercased
    if let option = first(where: { $0.isNamed(name) }) { return (option, true) }
    let opposite = name.removingPrefix("no-") ?? "no-" + name
    if let option = first(where: { $0.isNamed(opposite) }) {
      guard option.isToggle || option.isUnsupported else {
        throw Failure(.usage, "option --\(typed): --\(option.name) has no opposite")
      }
      return (option, false)
    }
    let matches = (all + unsupportedOptions).filter {
      !$0.traits.contains(.needsWholeName) && $0.name.utf8.starts(with: name)
    }
    if matches.count == 1, !name.isEmpty { return (matches[0], true) }
    guard matches.isEmpty || name.isEmpty else {
      let some = matches.prefix(3).map { "--\($0.name)" }.joined(separator: ", ")
      throw Failure(
        .usage, "option --\(typed): is ambiguous (\(some)\(matches.count > 3 ? ", ..." : ""))")
    }
    let advice = nearest(to: name).map { "did you mean --\($0)?" } ?? "see 'ipcurl --help all'"
    throw Failure(.usage, "option --\(typed.maskingSecrets.taking(60)): is unknown; \(advice)")
  }

  private static func first(where matches: (Option) -> Bool) -> Option? {
    for group in groups {
      if let option = group.options.first(where: matches) { return option }
    }
    return unsupportedOptions.first(where: matches) ?? OptionGroup.warmOptions.first(where: matches)
  }

  private static func nearest(to name: Bytes) -> String? {
    guard name.count <= 60 else { return nil }
    let scored = all.map {
      (name: $0.name, distance: editDistance(name.array, Array($0.name.utf8)))
    }
    let best = scored.min { $0.distance < $1.distance }
    if let best, best.distance <= 1 { return best.name }
    if name.count >= 3, let longer = scored.first(where: { $0.name.utf8.starts(with: name) }) {
      return longer.name
    }
    return best.flatMap { $0.distance <= max(2, name.count / 3) ? $0.name : nil }
  }

  private static func editDistance(_ left: [UInt8], _ right: [UInt8]) -> Int {
    var row = Array(0...right.count)
    for (index, byte) in left.enumerated() {
      var next = [index + 1]
      for (column, other) in right.enumerated() {
        next.append(
          min(row[column] + (byte == other ? 0 : 1), row[column + 1] + 1, next[column] + 1))
      }
      row = next
    }
    return row[right.count]
  }
}
