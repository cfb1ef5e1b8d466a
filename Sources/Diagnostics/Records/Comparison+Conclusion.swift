import Base
import IPDirect

/// The answer to "should we adopt HTTPDNS?".
extension Comparison {
  /// A difference in success rates from which the times no longer matter. One run in twenty is less.
  private static let decisiveSuccessMargin = 0.075

  /// The share of cache hits from which `httpdns` and `cached` together take less time than
  /// `direct`, by their medians. It is 0 if they always do, and `nil` if they never do.
  var breakEvenHitRate: Double? {
    guard let miss = series(on: .httpdns)?.medianTotal else { return nil }
    guard let base = direct.medianTotal else { return direct.samples.isEmpty ? nil : 0 }
    return Self.breakEvenHitRate(direct: base, miss: miss, hit: series(on: .cached)?.medianTotal)
  }

  static func breakEvenHitRate(direct: Seconds, miss: Seconds, hit: Seconds?) -> Double? {
    guard miss > direct else { return 0 }
    guard let hit, hit < direct else { return nil }
    return (miss - direct) / (miss - hit)
  }

  /// That of the answer for the URL's host.
  var timeToLive: Int? { series(on: .httpdns)?.timeToLive }

  /// The success rates, and then what the times say.
  var conclusion: String {
    guard let other = series(on: .httpdns) ?? series(on: .pinned), !direct.samples.isEmpty,
      !other.samples.isEmpty
    else { return "There are too few runs to tell." }
    let name = other.route == .httpdns ? "HTTPDNS" : "the pinned route"
    return "\(successRates(of: other, named: name)) \(finding(on: other, named: name))"
  }

  private func successRates(of other: Series, named name: String) -> String {
    func failures(_ route: Series) -> String {
      route.failures.isEmpty ? "none" : "\(route.failures.count) of \(route.samples.count)"
    }
    guard !direct.failures.isEmpty || !other.failures.isEmpty else {
      return "Neither direct nor \(name) failed in \(other.samples.count.counting("run"))."
    }
    return "In these runs, direct failed \(failures(direct)), \(name) \(failures(other))."
  }

  private func finding(on other: Series, named name: String) -> String {
    switch (direct.successes.isEmpty, other.successes.isEmpty) {
    case (true, true): return "Neither reaches the site from here; --probe tells why."
    case (true, false): return "Only \(name) reaches the site from here, so it pays at any speed."
    case (false, true): return "So \(name) is of no use here until that is mended."
    case (false, false): break
    }
    let advantage = (other.successRate ?? 0) - (direct.successRate ?? 0)
    guard abs(advantage) < Self.decisiveSuccessMargin else {
      return advantage > 0
        ? "So \(name) pays at any speed, since it fails less often."
        : "So \(name) does not pay at any speed until that is mended."
    }
    guard agreement != .different else {
      return "But the routes got different replies, so their times do not compare; --probe tells"
        + " whether DNS lies."
    }
    guard other.route == .httpdns else { return "The pinned route \(sentence(about: other))" }
    let doubt = difference(of: other)?.interval == nil ? " This rests on very few runs." : ""
    return payoff + doubt
  }

  private var payoff: String {
    let lifetime = timeToLive.map { "the answer's TTL is \($0) s" } ?? "the answer has no TTL"
    guard let rate = breakEvenHitRate else {
      let cause =
        series(on: .cached)?.medianTotal == nil ? "it is slower" : "not even a cache hit is faster"
      return "HTTPDNS saves no time at any cache hit rate, since \(cause) than direct; \(lifetime)."
    }
    let differences = [Series.Route.httpdns, .cached].compactMap(series(on:)).compactMap(
      difference(of:))
    guard differences.contains(where: { $0.verdict == .faster || $0.interval == nil }) else {
      return
        "HTTPDNS saves no time that can be measured, since not even a cache hit is clearly faster"
        + " than direct; \(lifetime)."
    }
    guard rate > 0 else {
      return "HTTPDNS pays at any cache hit rate, since even a fresh lookup is no slower than"
        + " direct; \(lifetime)."
    }
    // Of the requests within one TTL, all but the first are hits.
    let requests = max(2, (1 / (1 - rate)).rounded(.up))
    let percent = rate > 0.995 ? "nearly 100" : (rate * 100).fixed(0)
    return "HTTPDNS pays from a cache hit rate of \(percent)%; \(lifetime)"
      + (timeToLive == nil
        ? "." : ", and \(requests.fixed(0)) requests within that time reach the rate.")
  }
}

extension Series {
  var medianTotal: Seconds? { distribution(of: .total)?.median }
}
