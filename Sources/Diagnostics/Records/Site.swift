import Base
import IPDirect

/// What has been measured of one URL at one place: in one comparison, or in many records that are pooled.
struct Site {
  enum Mode { case compare, watch }

  struct Key: Hashable {
    let url: String
    /// From `--label`.
    let label: String?
    let mode: Mode
  }

  /// Further routes or addresses are merged into one.
  private static let routeLimit = 64

  let key: Key
  /// Under `watch`, one for each address.
  var routes: [RouteTimes] = []
  var runs = 0
  /// The runs that had failed, under `watch`.
  var failedRuns = 0
  /// The runs in which two routes got a reply, and those of them in which the replies differed.
  var comparedRuns = 0
  var differingRuns = 0
  /// Every hop was HTTPS, with certificate verification on.
  var isVerified = true
  /// True also if a report does not say.
  var mayRedirect = false
  /// The longest that the answers for the URL's host had. A resolver's own cache counts it down.
  var timeToLive: Int?
  /// From the first record to the last, in seconds since 1970.
  var period: ClosedRange<Seconds>?

  var title: String { key.url + (key.label.map { ", at \($0)" } ?? "") }

  /// `nil` unless two routes got a reply. A page that shows the time can differ in a few rounds by chance.
  var hasSameReply: Bool? { comparedRuns == 0 ? nil : 2 * differingRuns < comparedRuns }

  subscript(route: String) -> RouteTimes? { routes.first { $0.name == route } }

  /// Of the totals, from those of `direct`.
  func difference(of route: RouteTimes) -> Difference? {
    guard let own = route.distribution(of: .total),
      let base = self["direct"]?.distribution(of: .total)
    else { return nil }
    return Difference(of: own, from: base)
  }

  /// The share of cache hits from which `httpdns` and `cached` together take less time than a `direct` that
  /// has no cache, by their medians. It is 0 if they always do, and `nil` if they never do.
  var breakEvenHitRate: Double? {
    guard let miss = self["httpdns"]?.median(of: .total), let direct = self["direct"] else {
      return nil
    }
    guard let base = direct.median(of: .total) else { return direct.count == 0 ? nil : 0 }
    guard miss > base else { return 0 }
    guard let hit = self["cached"]?.median(of: .total), hit < base else { return nil }
    return (miss - base) / (miss - hit)
  }

  mutating func merge(_ later: Site) {
    for var route in later.routes {
      if routes.count >= Self.routeLimit, self[route.name] == nil { route.name = "others" }
      guard let index = routes.firstIndex(where: { $0.name == route.name }) else {
        routes.append(route)
        continue
      }
      routes[index].merge(route)
    }
    runs += later.runs
    failedRuns += later.failedRuns
    comparedRuns += later.comparedRuns
    differingRuns += later.differingRuns
    isVerified = isVerified && later.isVerified
    mayRedirect = mayRedirect || later.mayRedirect
    timeToLive = [timeToLive, later.timeToLive].compactMap { $0 }.max()
    period = period.joined(with: later.period)
  }
}

extension ClosedRange<Seconds>? {
  /// The least range that holds both.
  func joined(with other: Self) -> Self {
    guard let self, let other else { return self ?? other }
    return min(self.lowerBound, other.lowerBound)...max(self.upperBound, other.upperBound)
  }
}

/// Pools what has been measured by URL and label, in the order of their first records.
struct SitePool {
  private(set) var sites: [Site] = []
  private var positions: [Site.Key: Int] = [:]

  mutating func add(_ site: Site) {
    if positions[site.key] == nil {
      positions[site.key] = sites.count
      sites.append(Site(key: site.key))
    }
    if let position = positions[site.key] { sites[position].merge(site) }
  }

  /// Drops the earlier half of each site's time, if there are more requests than that in all.
  mutating func trim(toAbout limit: Int) {
    guard sites.lazy.flatMap(\.routes).reduce(0, { $0 + $1.count }) > limit else { return }
    for index in sites.indices {
      guard let period = sites[index].period else { continue }
      let start = (period.lowerBound + period.upperBound) / 2
      for route in sites[index].routes.indices { sites[index].routes[route].drop(before: start) }
      sites[index].period = start...period.upperBound
      sites[index].runs = sites[index].routes.map(\.count).max() ?? 0
    }
  }
}
