import Base

/// The answer to "should we use HTTPDNS, and whose?" for one site at one place.
struct Finding {
  /// The raw value is its word in a table.
  enum Advice: String {
    case use = "yes"
    case keep = "no"
    /// The server and the lookup speak against each other, so the number of requests for each lookup decides.
    case depends = "depends"
    case probe = "probe"
    case measure = "unsure"
  }

  /// Shares of failures that are this far apart make the times unimportant, also while chance may be the cause.
  private static let doubtfulMargin = 0.075

  let site: Site
  /// One for each resolver, the best first. Empty for a watch.
  let ranking: [Effects]

  /// - Parameter siteCount: The sites and places of the study.
  init(_ site: Site, siteCount: Int = 1) {
    self.site = site
    ranking = site.key.mode == .compare ? Effects.all(of: site, siteCount: siteCount) : []
  }

  var effects: Effects? { ranking.first }

  var advice: Advice { decision(by: effects).advice }

  /// What to do, and then the three effects.
  var conclusion: String {
    guard site.key.mode == .compare else {
      return "\(site.failedRuns) of \(site.runs.counting("round")) failed."
    }
    guard let effects, effects.tally.count > 0, effects.directTally.count > 0 else {
      return decision(by: nil).sentence
    }
    let clauses = [failureClause(effects), serverClause(effects), lookupClause(effects)]
    return
      "\(decision(by: effects).sentence) \(clauses.compactMap { $0 }.joined(separator: "; ")).\(remark(on: effects))"
  }

  /// The replies differed in more runs than a page that shows the time would explain.
  var needsProbe: Bool { advice == .probe || 10 * site.differingRuns > site.comparedRuns }

  /// What the advice would be if only that resolver had been measured.
  func advice(with resolver: String) -> Advice {
    decision(by: ranking.first { $0.resolver == resolver }).advice
  }

  private func remark(on effects: Effects) -> String {
    if needsProbe, advice != .probe {
      return
        " Run --probe too, because the routes got different replies in \(site.differingRuns) of"
        + " \(site.comparedRuns.counting("run"))."
    }
    guard advice == .keep, effects.success != .worse, effects.lookup?.verdict != .faster,
      site["cached"] != nil
    else { return "" }
    return " A cache saves the lookup with any kind of DNS, so it is no reason to switch."
  }

  private var shortName: String { effects?.isPinned == true ? "the pinned route" : "HTTPDNS" }

  private func decision(by effects: Effects?) -> (advice: Advice, sentence: String) {
    let unsure = (
      Advice.measure, "Take more runs before you decide, because these are too few to tell."
    )
    guard let effects, effects.tally.count > 0, effects.directTally.count > 0 else { return unsure }
    let name = shortName + (effects.resolver.map { " with \($0)" } ?? "")
    switch effects.success {
    case .better: return (.use, "Use \(name) here, because it fails less often.")
    case .worse: return (.keep, "Keep the present DNS here, because \(name) fails more often.")
    case .inconclusive: break
    }
    if effects.tally.failedShare == 1, effects.directTally.failedShare == 1 {
      return (.probe, "Run --probe to learn why neither route reaches the site from here.")
    }
    if site.hasSameReply == false {
      return (
        .probe, "Run --probe to learn whether DNS lies, because the routes got different replies."
      )
    }
    guard abs(effects.tally.failedShare - effects.directTally.failedShare) < Self.doubtfulMargin,
      let server = effects.server, server.interval != nil,
      effects.isPinned || effects.lookup?.interval != nil
    else { return unsure }
    let repayment = ((effects.lookup?.median ?? 0) / -server.median).rounded(.up)
    let requests =
      "\(repayment.fixed(0)) or more requests come within an answer's TTL"
      + (site.timeToLive.map { " of \($0) s" } ?? "")
    switch (server.verdict, effects.lookup) {
    case (.faster, let lookup?) where lookup.verdict == .slower && repayment > 1:
      return (
        .depends,
        "Use \(name) here only if \(requests), because its faster server then repays the lookup."
      )
    case (.slower, let lookup?) where lookup.verdict == .faster && repayment > 1:
      return (
        .depends,
        "Use \(name) here unless \(requests), because its slower server then outweighs the lookup."
      )
    case (.faster, _): return (.use, "Use \(name) here, because it gives a faster server.")
    case (.slower, _):
      return (.keep, "Keep the present DNS here, because \(name) gives a slower server.")
    case (_, let lookup?) where lookup.verdict == .faster:
      return (.use, "Use \(name) here, because its lookups are faster.")
    default:
      return (
        .keep, "Keep the present DNS here, because \(name) gains nothing that can be measured."
      )
    }
  }

  private func failureClause(_ effects: Effects) -> String {
    func failures(_ tally: Tally) -> String {
      tally.failures == 0 ? "none" : "\(tally.failures) of \(tally.count)"
    }
    return effects.tally.failures + effects.directTally.failures == 0
      ? "No request failed"
      : "In these runs, direct failed \(failures(effects.directTally)), \(shortName) \(failures(effects.tally))"
  }

  private func serverClause(_ effects: Effects) -> String? {
    effects.server.map {
      $0.isNoise ? "both routes reach the same server" : "\(shortName)'s server \($0.clause)"
    }
  }

  private func lookupClause(_ effects: Effects) -> String? {
    effects.lookup.map {
      "a fresh lookup on \(effects.usesKeptConnection ? "an open" : "a new") connection \($0.clause)"
    }
  }
}

extension Difference {
  fileprivate var clause: String {
    verdict == .inconclusive
      ? "shows no clear difference" : "is \(median.magnitude.inMilliseconds) \(verdict.rawValue)"
  }
}
