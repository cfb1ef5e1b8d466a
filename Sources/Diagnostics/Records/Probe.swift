import Base
import Curl
import IPDirect

/// The result of `--probe`: what each address did, over one round or several.
///
/// `ProbeCommand` fills it. It does no I/O, and `ProbeVerdict` draws the conclusions from it.
struct Probe {
  let url: URL
  /// `HOST:PORT`, if `--connect-to` has sent the probe to another than the URL's.
  let connectedTo: String?
  /// HTTPS with certificate verification on.
  let isVerified: Bool
  let checks: Checks
  let suggestedCommand: SuggestedCommand
  /// The certificates were verified for the URL's own name, and not for that of `--verify-name`.
  let verifiesName: Bool
  var answers: [LookupAnswer] = []
  var results: [AddressResult] = []
  /// The rounds that have been added.
  var runs: Int { results.map(\.runs).max() ?? 0 }
  /// Of a family that this machine has no route for.
  var skipped: [IPAddress] = []
  /// What the baseline gave for a name that does not exist.
  var invented: [IPAddress] = []
  /// What a resolver's address replies without the login, for addresses that were asked so.
  var anonymousReplies: [Sample] = []
  /// One address gave two different bodies.
  var bodyVaries = false
  var extraNotes: [String] = []
  var wasInterrupted = false

  /// Adds what the same sources have given in a later round. They come in the same order.
  mutating func add(answers later: [LookupAnswer]) {
    for (index, answer) in zip(answers.indices, later) where !answer.addresses.isEmpty {
      let known = answers[index].addresses
      if known.isEmpty { answers[index] = answer }
      answers[index].addresses = (known + answer.addresses).uniqued
      answers[index].timeToLive = [answers[index], answer].compactMap(\.timeToLive).max()
    }
  }

  /// What was to be probed and got no address: a name of `--ip`, or one of several regions.
  var unanswered: [String] {
    let given = answers.filter { !$0.addresses.isEmpty }
    let names = answers.compactMap(\.pinnedName).filter { !given.map(\.pinnedName).contains($0) }
    let regions = answers.compactMap(\.askedRegion).uniqued
    let missed = regions.count > 1 ? regions.filter { !given.map(\.region).contains($0) } : []
    return names.map { "name \($0)" } + missed.map { "region \($0)" }
  }

  /// Whether the addresses are those of `--ip` or `--resolve`, and so say nothing of the host's DNS.
  var isPinned: Bool { answers.contains { $0.source == .pinned || $0.pinnedName != nil } }

  /// Whether certificates vouch for every response, also behind a redirect.
  var isVerifiedThroughout: Bool {
    isVerified && results.allSatisfy { $0.sample.record.hops.allSatisfy(\.url.isHTTPS) }
  }

  /// Whether the site has HTTPS, working or not. A bad certificate at an address that only the baseline
  /// gives does not show that.
  var hasFoundTLS: Bool {
    let others = results.filter { !$0.origin.isFromBaselineAlone }
    return results.contains(where: \.hasServed)
      || (others.isEmpty ? results : others).contains { $0.certificate != nil || $0.isCutByName }
  }

  /// Whether an address redirects to the same host over HTTPS, and so shows that the site should have that.
  var isSentToHTTPS: Bool {
    results.compactMap(\.sample.record.hops.first?.redirectTarget).contains {
      $0.isHTTPS && $0.host.equalsIgnoringCase(url.host)
    }
  }

  /// Judges the samples of one round against each other, and adds them to the results.
  mutating func add(round samples: [(AddressOrigin, Sample)]) {
    var round = samples.map { AddressResult($0, sample: $1) }
    judgeStatuses(of: &round)
    Self.checkSameness(of: &round, by: checks)
    for (index, result) in round.enumerated() where result.finding.isGood {
      guard let failed = result.sample.checks.first(where: { !$0.passed }) else { continue }
      round[index].finding = .failedCheck
      round[index].error = "\(failed.name): \(failed.outcome)"
    }
    let positions = Dictionary(uniqueKeysWithValues: results.enumerated().map { ($1.address, $0) })
    for run in round {
      if positions[run.address] == nil { results.append(run) }
      results[positions[run.address] ?? results.count - 1].add(run)
    }
    markSlowAndDifferent()
  }

  var bad: [AddressResult] { results.filter { !$0.finding.isGood } }

  var checkResults: [CheckResult] { results.flatMap(\.checks) }

  var lookupErrors: String {
    answers.compactMap { answer in
      let region = answer.askedRegion.map { " for \($0)" } ?? ""
      let source = answer.pinnedName.map { "--ip \($0)" } ?? answer.resolver ?? "given"
      let error =
        answer.error ?? (answer.lacksClientSubnet ? "it does not use --client-subnet" : nil)
      return error.map { "\(source)\(region): \($0)" }
    }.uniqued.joined(separator: "; ")
  }

  /// A 4xx that every address gives is caused by the request, so it does not count against them.
  private func judgeStatuses(of round: inout [AddressResult]) {
    let othersServe = (isVerified ? round : round.references).contains {
      $0.sample.status ?? 400 < 400
    }
    for (index, result) in round.enumerated() where result.finding.isGood {
      guard let status = result.sample.status else { continue }
      let isUsual = result.sample.isAnonymous && anonymousReplies.contains { $0.status == status }
      let isError = status >= 500 || (status >= 400 && othersServe && !isUsual)
      if !(checks.allows(status: status) ?? !isError) {
        round[index].finding = .badStatus
        round[index].error = "status \(status)"
      }
    }
  }

  /// An address passes a check of sameness if it gives what most of those give that pass the other checks.
  private static func checkSameness(of round: inout [AddressResult], by checks: Checks) {
    let passing = round.filter { $0.sample.checks.failure == nil }
    let references = [passing.references, round.references, round].first { !$0.isEmpty } ?? []
    for check in checks.all {
      let results: [CheckResult]
      switch check.rule {
      case .same:
        let usual = references.mostCommon(by: \.signature)
        results = round.map { $0.sample.compareResponse(with: usual, by: check) }
      case .sameHeader(let name):
        let usual = references.mostCommon { $0.values(of: name) }
        results = round.map { $0.sample.compare(header: name, with: usual, by: check) }
      default: continue
      }
      for (index, result) in results.enumerated() { round[index].sample.checks.append(result) }
    }
  }

  private mutating func markSlowAndDifferent() {
    let usual = results.references.mostCommon(by: \.signature)?.signature
    let good = results.indices.filter { results[$0].finding.isGood }
      .map { (index: $0, total: results[$0].phases[.total] ?? 0) }.sorted { $0.total < $1.total }
    /// The `place`th total, with that of one address left out.
    func total(at place: Int, without rank: Int) -> Seconds {
      good[place < rank ? place : place + 1].total
    }
    for (rank, (index, own)) in good.enumerated() {
      let others = good.count - 1
      let typical =
        others == 0
        ? own
        : (total(at: (others - 1) / 2, without: rank) + total(at: others / 2, without: rank)) / 2
      let isSlow = own > max(2 * typical, typical + 0.1)
      results[index].finding =
        results[index].sample.signature != usual ? .differs : isSlow ? .slow : .ok
    }
  }
}

extension [AddressResult] {
  /// Those that served the request, and that a source other than the baseline gave.
  var confirmed: [AddressResult] { filter { $0.finding.serves && !$0.origin.isFromBaselineAlone } }

  /// The good ones that others are compared with: the confirmed ones, if there are any.
  fileprivate var references: [AddressResult] {
    let good = filter(\.finding.isGood)
    return good.confirmed.isEmpty ? good : good.confirmed
  }

  /// The first sample with the most common value of that trait.
  fileprivate func mostCommon<Trait: Hashable>(by trait: (Sample) -> Trait) -> Sample? {
    var votes: [Trait: Int] = [:]
    for result in self { votes[trait(result.sample), default: 0] += 1 }
    let most = votes.values.max()
    return first { votes[trait($0.sample)] == most }?.sample
  }
}
