import Base

/// The findings for several sites and places, and what they come to together.
struct Study {
  /// Where the figures come from.
  enum Source {
    /// `--summarize`.
    case reports
    /// A run of `--compare`, which has reported each comparison already.
    case run(isWatching: Bool)
  }

  /// How one resolver has done over all the sites.
  struct Standing {
    let resolver: String
    /// Its place at each site, from 1.
    fileprivate(set) var places: [Int] = []
    fileprivate(set) var tally = Tally()
    fileprivate var lookupTimes: [Seconds] = []
    fileprivate var serverTimes: [Seconds] = []

    var meanPlace: Double { Double(places.reduce(0, +)) / Double(places.count) }
    /// The medians of the sites' medians.
    var lookupTime: Seconds? { Distribution(lookupTimes)?.median }
    var serverTime: Seconds? { Distribution(serverTimes)?.median }
  }

  /// Further places are only counted.
  private static let namedPlaceLimit = 4

  let source: Source
  /// Grouped by place.
  let findings: [Finding]

  /// - Parameter plannedCount: The URLs of a run, if it was to compare more than it has.
  init(_ sites: [Site], from source: Source, plannedCount: Int = 0) {
    let count = max(plannedCount, sites.count { $0.key.mode == .compare })
    let byPlace = Dictionary(grouping: sites, by: \.key.label)
    self.source = source
    findings = sites.map(\.key.label).uniqued.flatMap { byPlace[$0] ?? [] }.map {
      Finding($0, siteCount: count)
    }
  }

  var comparisons: [Finding] { findings.filter { $0.site.key.mode == .compare } }

  var places: [String?] { findings.map(\.site.key.label).uniqued }

  var period: ClosedRange<Seconds>? { findings.reduce(nil) { $0.joined(with: $1.site.period) } }

  /// The best first. Empty unless several resolvers were compared at some site.
  var standings: [Standing] {
    var all: [String: Standing] = [:]
    for finding in findings where finding.ranking.count > 1 {
      for (index, effects) in finding.ranking.enumerated() {
        let name = effects.resolver ?? ""
        var standing = all.removeValue(forKey: name) ?? Standing(resolver: name)
        standing.places.append(index + 1)
        standing.tally = standing.tally + effects.tally
        if let time = effects.lookupTime { standing.lookupTimes.append(time) }
        if let time = effects.serverTime { standing.serverTimes.append(time) }
        all[name] = standing
      }
    }
    return all.values.sorted {
      ($0.tally.coarseShare, $0.meanPlace, $0.resolver) < (
        $1.tally.coarseShare, $1.meanPlace, $1.resolver
      )
    }
  }

  var conclusion: String {
    let compared = comparisons
    guard !compared.isEmpty else {
      let rounds = findings.reduce(0) { $0 + $1.site.runs }
      return
        "\(findings.reduce(0) { $0 + $1.site.failedRuns }) of \(rounds.counting("round")) failed. To learn"
        + " whether HTTPDNS would help, measure with --compare."
    }
    guard compared.count > 1 else { return compared[0].conclusion }
    return "\(advice(on: compared)) \(effects(in: compared))\(choice(for: compared))"
  }

  private func choice(for compared: [Finding]) -> String {
    guard case let ranked = standings, let first = ranked.first?.resolver else { return "" }
    let exceptions = compared.count { $0.advice == .use && $0.advice(with: first) != .use }
    return " Of the \(ranked.count) resolvers, \(first) ranks first"
      + (exceptions == 0
        ? "." : ", but in \(exceptions) the gain needs the one that the table names.")
  }

  /// Places that get the same advice share a clause.
  private func advice(on compared: [Finding]) -> String {
    let byPlace = Dictionary(grouping: compared, by: \.site.key.label)
    let labels = compared.map(\.site.key.label).uniqued
    let actions = labels.map { Self.action(for: byPlace[$0] ?? []) }
    let clauses = actions.uniqued.map { action in
      let names = zip(labels, actions).filter { $1 == action }.map { label, _ in
        label ?? "the unlabelled place"
      }
      let more = names.count - Self.namedPlaceLimit
      let shown: [String] = names.prefix(Self.namedPlaceLimit) + (more > 0 ? ["\(more) more"] : [])
      return labels == [nil] ? action : "at \(shown.listed(with: "and")), \(action)"
    }
    let sentence = clauses.joined(separator: "; ")
    return sentence.prefix(1).uppercased() + sentence.dropFirst() + "."
  }

  private static func action(for findings: [Finding]) -> String {
    func count(_ advice: Finding.Advice) -> Int { findings.count { $0.advice == advice } }
    let unclear = findings.count(where: \.needsProbe)
    let doubt = unclear > 0 ? "run --probe on \(unclear.counting("site"))" : nil
    let condition =
      count(.depends) > 0
      ? "decide for \(count(.depends).counting("site")) by how many requests share a lookup" : nil
    let action: String? =
      switch count(.use) {
      case findings.count: "use HTTPDNS"
      case 1...: "use HTTPDNS for \(count(.use)) of the \(findings.count) sites"
      case _ where count(.measure) > count(.keep): "take more runs before you decide"
      default: count(.keep) > 0 ? "keep the present DNS" : nil
      }
    return [action, condition, doubt].compactMap { $0 }.listed(with: "and")
  }

  private func effects(in compared: [Finding]) -> String {
    let all = compared.compactMap(\.effects)
    func counts(_ verdicts: [Difference.Verdict?]) -> [Int] {
      [Difference.Verdict.faster, .slower].map { wanted in verdicts.count { $0 == wanted } }
    }
    let effects: [(name: String, claims: [String], counts: [Int])] = [
      (
        "success", ["fails less often", "fails more often"],
        [all.count { $0.success == .better }, all.count { $0.success == .worse }]
      ),
      (
        "the server", ["gives a faster server", "gives a slower server"],
        counts(all.map(\.server?.verdict))
      ),
      (
        "the lookup", ["has a faster lookup", "has a slower lookup"],
        counts(all.map(\.lookup?.verdict))
      ),
    ]
    let found = effects.flatMap {
      zip($0.claims, $0.counts).filter { $1 > 0 }.map { "\($0) in \($1)" }
    }
    let absent = effects.filter { $0.counts == [0, 0] }.map(\.name)
    let rest = absent.isEmpty ? [] : ["makes no clear difference to \(absent.listed(with: "or"))"]
    return "Of the \(compared.count) comparisons, HTTPDNS \((found + rest).listed(with: "and"))."
  }
}

extension [String] {
  /// `a, b and c`.
  fileprivate func listed(with conjunction: String) -> String {
    count < 2 ? joined() : "\(dropLast().joined(separator: ", ")) \(conjunction) \(self[count - 1])"
  }
}
