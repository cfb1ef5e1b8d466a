import Base
import Curl
import IPDirect

/// The result of `--probe`: what each address did, over one round or several.
///
/// `ProbeCommand` fills it. It does no I/O, and `ProbeVerdict` draws the conclusions from it.
struct Probe {
  let url: URL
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
    }
  }

  /// Of several regions, those for which no resolver gave an address.
  var unansweredRegions: [String] {
    let regions = answers.compactMap(\.region).uniqued
    guard regions.count > 1 else { return [] }
    return regions.filter { region in
      !answers.contains { $0.region == region && !$0.addresses.isEmpty }
    }
  }

  /// Judges the samples of one round against each other, and adds them to the results.
  mutating func add(round samples: [(AddressOrigin, Sample)]) {
    var round = samples.map { AddressResult($0, sample: $1) }
    judgeStatuses(of: &round)
    if checks.expectsSameResponses { Self.checkSameness(of: &round) }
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
      let region = answer.region.map { " for \($0)" } ?? ""
      return answer.error.map { "\(answer.resolver ?? "given")\(region): \($0)" }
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
      let isBad =
        checks.expectsStatus
        ? result.sample.checks.contains { $0.kind == .status && !$0.passed }
        : status >= 500 || (status >= 400 && othersServe && !isUsual)
      if isBad {
        round[index].finding = .badStatus
        round[index].error = "status \(status)"
      }
    }
  }

  /// An address passes `--expect-same` if its response is the most common one.
  private static func checkSameness(of round: inout [AddressResult]) {
    let usual = round.references.usualSample ?? round.first?.sample
    for (index, result) in round.enumerated() {
      let sample = result.sample
      let isUsual = sample.signature == usual?.signature
      let contrast = isUsual ? "" : ", where another gives \(usual?.responseSummary ?? "")"
      round[index].sample.checks.append(
        Check.same.result(
          sample.reasonBodyIsUnknown ?? sample.responseSummary + contrast,
          passed: isUsual && sample.reasonBodyIsUnknown == nil))
    }
  }

  private mutating func markSlowAndDifferent() {
    let usual = results.references.usualSample?.signature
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
  /// The good ones that a source other than the baseline gave.
  var confirmed: [AddressResult] { filter { $0.finding.isGood && !$0.origin.isFromBaselineAlone } }

  /// The good ones that others are compared with: the confirmed ones, if there are any.
  fileprivate var references: [AddressResult] {
    let confirmed = confirmed
    return confirmed.isEmpty ? filter(\.finding.isGood) : confirmed
  }

  /// The first with the most common response.
  fileprivate var usualSample: Sample? {
    var votes: [Sample.Signature: Int] = [:]
    for result in self { votes[result.sample.signature, default: 0] += 1 }
    let most = votes.values.max()
    return first { votes[$0.sample.signature] == most }?.sample
  }
}
