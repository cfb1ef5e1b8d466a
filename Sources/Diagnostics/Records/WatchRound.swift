import Base

/// Where a record stands in a `--watch`.
struct WatchRound {
  /// The raw value is its name in reports.
  enum Change: String { case address, verdict, status, certificate }

  /// From 1.
  let number: Int
  /// The URL's place among those that are watched, from 1. `nil` if there is only one.
  let position: Int?
  /// What is not as it was in the rounds before.
  let changes: [Change]
}

/// What one round saw of one URL, whether it was a transfer or a probe.
struct Observation {
  struct Address {
    /// `nil` if there was none, or a proxy chose it.
    let address: IPAddress?
    /// The request's whole time. `nil` if it failed.
    let time: Seconds?
    let status: Int?
    /// The fingerprint.
    let certificate: String?
    let error: String?
  }

  let addresses: [Address]
  let verdict: String
  let failure: Failure?
  /// The URL as it was requested. A probe chooses the scheme of a bare name.
  var title = ""
  var notes: [String] = []
}

extension Observation {
  init(_ transfer: TransferResult) {
    let record = transfer.record
    title = record.title
    notes = transfer.notes
    failure = record.failure
    verdict = record.errorKind?.rawValue ?? "ok"
    addresses = [
      Address(
        address: transfer.address, time: failure == nil ? record.phases[.total] : nil,
        status: record.status, certificate: record.hops.compactMap(\.certificate).first?.sha256,
        error: failure?.message)
    ]
  }

  init(_ judged: ProbeVerdict) {
    let good = Set(judged.fastestGood.map(\.address))
    var failure = judged.failure
    let excerpt =
      judged.probe.checkResults.excerpt
      ?? judged.probe.bad.compactMap(\.sample.excerptOfErrorPage).first
    if let excerpt { failure?.details.append(excerpt.labelledAsBody) }
    self.failure = failure
    title = judged.probe.url.description
    notes = judged.notes
    verdict = judged.kind == .ok && failure != nil ? "failed" : judged.kind.rawValue
    let tried = judged.probe.results.map { result in
      let isGood = good.contains(result.address)
      return Address(
        address: result.address, time: isGood ? result.phases[.total] : nil,
        status: result.sample.status, certificate: result.certificate?.sha256,
        error: isGood ? nil : result.error ?? failure?.message)
    }
    let none = Address(
      address: nil, time: nil, status: nil, certificate: nil, error: failure?.message)
    addresses = tried.isEmpty ? [none] : tried
  }
}

/// Finds what has changed from one round to the next. What a round did not see, such as the
/// certificate of an address that refused, is compared with the last round that saw it.
struct ChangeDetector {
  private var verdict: String?
  private var addresses: Set<IPAddress> = []
  private var statuses: [IPAddress?: Int] = [:]
  private var certificates: [IPAddress?: String] = [:]

  mutating func changes(in round: Observation) -> [WatchRound.Change] {
    var changes: [WatchRound.Change] = []
    let seen = Set(round.addresses.compactMap(\.address))
    if !seen.isEmpty, !addresses.isEmpty, seen != addresses { changes.append(.address) }
    if !seen.isEmpty { addresses = seen }
    if let verdict, verdict != round.verdict { changes.append(.verdict) }
    verdict = round.verdict
    if Self.update(&statuses, from: round, by: \.status) { changes.append(.status) }
    if Self.update(&certificates, from: round, by: \.certificate) { changes.append(.certificate) }
    return changes
  }

  /// Returns whether a value has changed. At a new address, any value that was known is no change.
  private static func update<Value: Hashable>(
    _ known: inout [IPAddress?: Value], from round: Observation,
    by value: (Observation.Address) -> Value?
  ) -> Bool {
    let earlier = Set(known.values)
    var latest: [IPAddress?: Value] = [:]
    var hasChanged = false
    for entry in round.addresses {
      latest[entry.address] = value(entry) ?? known[entry.address]
      guard let seen = value(entry), !earlier.isEmpty else { continue }
      hasChanged = hasChanged || known[entry.address].map { $0 != seen } ?? !earlier.contains(seen)
    }
    if !latest.isEmpty { known = latest }
    return hasChanged
  }
}

extension Observation {
  init(_ comparison: Comparison) {
    title = comparison.site.key.url
    failure = comparison.roundFailure
    verdict = failure == nil ? "ok" : "failed"
    addresses = comparison.series.flatMap(\.successes).map { sample in
      Address(
        address: sample.record.hops.first?.candidate?.address, time: sample.record.phases[.total],
        status: sample.status, certificate: nil, error: nil)
    }
  }
}
