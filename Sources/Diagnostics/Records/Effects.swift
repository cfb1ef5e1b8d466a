import Base
import IPDirect

/// What one resolver changes for one site, against `direct`: whether requests succeed, whether its address
/// is a better server, and how long a lookup takes.
///
/// A cache is no effect of HTTPDNS, because any kind of DNS can have one.
struct Effects {
  enum Success: String { case better, worse, inconclusive }

  /// The chance that a whole study claims any effect that is not there. It is divided among the study's
  /// tests (Bonferroni).
  private static let studyRisk = 0.05
  /// For each resolver: success, the server, and the lookup on a new and on a kept connection.
  private static let testCount = 4

  /// `nil` for the addresses of `--ip`, and if no resolver has answered. A chain's names are joined by `+`.
  let resolver: String?
  let isPinned: Bool
  let tally: Tally
  let directTally: Tally
  let success: Success
  /// Of all phases but the lookup. `nil` unless both routes have a success, as for `lookup`.
  let server: Difference?
  /// Of a fresh lookup, on the better of a new and a kept connection.
  let lookup: Difference?
  let usesKeptConnection: Bool
  /// Its own medians.
  let serverTime: Seconds?
  let lookupTime: Seconds?

  /// The routes that stand for one resolver.
  private struct Candidate {
    let resolver: String?
    let fresh: RouteTimes
    var kept: RouteTimes?
    var cached: RouteTimes?
  }

  /// One for each resolver, the best first.
  ///
  /// - Parameter siteCount: The sites and places of the study.
  static func all(of site: Site, siteCount: Int) -> [Effects] {
    guard let direct = site["direct"] else { return [] }
    let candidates = candidates(in: site)
    let risk = studyRisk / (Double(siteCount) * Double(candidates.count * testCount))
    return candidates.map {
      Effects(of: $0, against: direct, mayRedirect: site.mayRedirect, risk: risk)
    }
    .sorted { $0.rank < $1.rank }
  }

  private static func candidates(in site: Site) -> [Candidate] {
    let singles = site.routes.compactMap { route in
      Bytes(route.name).removingPrefix("httpdns:").map {
        Candidate(resolver: $0.string, fresh: route, kept: site["kept:\($0)"])
      }
    }
    // The chain has a sample in every record, and the single resolvers only in those that were made with `--all`.
    if singles.contains(where: { 2 * $0.fresh.count >= site["httpdns"]?.count ?? 0 }) {
      return singles
    }
    guard let chain = site["httpdns"] else {
      return site["pinned"].map { [Candidate(resolver: nil, fresh: $0)] } ?? []
    }
    let names = chain.resolvers.isEmpty ? nil : chain.resolvers.joined(separator: "+")
    return [
      Candidate(
        resolver: names, fresh: chain, kept: site["kept"], cached: site["cached"])
    ]
  }

  private init(of candidate: Candidate, against direct: RouteTimes, mayRedirect: Bool, risk: Double)
  {
    func difference(_ own: Distribution?, from base: Distribution?) -> Difference? {
      guard let own, let base else { return nil }
      return Difference(of: own, from: base, risk: risk)
    }
    resolver = candidate.resolver
    isPinned = candidate.fresh.name == "pinned"
    tally = candidate.fresh.tally + (candidate.kept?.tally ?? Tally())
    directTally = direct.tally
    let isClear = tally.chance(ofDifferenceFrom: directTally) < risk
    success =
      !isClear ? .inconclusive : tally.failedShare < directTally.failedShare ? .better : .worse

    // A handshake with the resolver that is still going on can slow the one with the site.
    let quiet = [candidate.kept, candidate.cached].compactMap { $0 }.filter {
      !$0.successes.isEmpty
    }
    let routes = quiet.isEmpty ? [candidate.fresh] : quiet
    let serverTimes = Distribution(routes.flatMap { $0.successes.compactMap(\.serverTime) })
    var server = difference(
      serverTimes, from: Distribution(direct.successes.compactMap(\.serverTime)))
    server?.isNoise =
      !mayRedirect && direct.addresses.count == 1
      && routes.allSatisfy { $0.addresses == direct.addresses }
    self.server = server
    serverTime = serverTimes?.median

    let onNew = isPinned ? nil : candidate.fresh.distribution(of: .dns)
    let onKept = candidate.kept?.distribution(of: .dns)
    usesKeptConnection = onKept?.median ?? .infinity < onNew?.median ?? .infinity
    lookup = difference(usesKeptConnection ? onKept : onNew, from: direct.distribution(of: .dns))
    lookupTime = (usesKeptConnection ? onKept : onNew)?.median
  }

  /// Less is better.
  private var rank: (Int, Int, Seconds) {
    (
      success == .better ? 0 : success == .worse ? 2 : 1, tally.coarseShare,
      (serverTime ?? .infinity) + (lookupTime ?? 0)
    )
  }
}

extension Tally {
  /// In steps of 5%, so that a stray failure does not outweigh speed in a ranking.
  var coarseShare: Int { Int(failedShare * 20) }
}
