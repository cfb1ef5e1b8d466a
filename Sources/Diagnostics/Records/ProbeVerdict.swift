import Base

/// The conclusions from a probe: which sources are suspected of lying, and the verdict.
///
/// A source is the baseline, `/etc/hosts`, or one resolver for one region. A witness is a source with
/// an address that served the request, and with none that shows a bad certificate. An address that a
/// witness gives too is no evidence against anyone, because it is then a fault of the site.
struct ProbeVerdict {
  enum Kind: String {
    case ok, degraded, down
    case hijackSuspected = "hijack-suspected"
  }

  /// One source's answer, and what its addresses did.
  struct Source {
    let answer: LookupAnswer
    let results: [AddressResult]
  }

  let probe: Probe
  let witnesses: [Source]
  /// The sources with evidence against them, each with the addresses that are the evidence.
  private(set) var suspects: [Source] = []
  /// The sources of which no address works, where that proves no lie.
  private(set) var failing: [Source] = []

  init(_ probe: Probe) {
    self.probe = probe
    let results = Dictionary(uniqueKeysWithValues: probe.results.map { ($0.address, $0) })
    let sources = probe.answers.map { answer in
      Source(answer: answer, results: answer.givenAddresses.compactMap { results[$0] })
    }
    witnesses = sources.filter { source in
      source.results.contains(where: \.hasServed)
        && !source.results.contains { $0.finding == .badCertificate }
    }
    let vouched = Set(witnesses.flatMap(\.results).map(\.address))
    for source in sources where !source.results.isEmpty && !probe.isPinned {
      let isAlone = !witnesses.isEmpty && !source.results.contains { vouched.contains($0.address) }
      let evidence =
        isAlone && probe.isVerified && Self.isLie(source)
        ? source.results : source.answer.isBaseline ? evidence(againstBaseline: source) : []
      if !evidence.isEmpty {
        suspects.append(Source(answer: source.answer, results: evidence))
      } else if !witnesses.isEmpty, !source.results.contains(where: \.hasServed) {
        failing.append(source)
      }
    }
  }

  /// A resolver's addresses that refuse or are silent may be one broken edge of a CDN.
  private static func isLie(_ source: Source) -> Bool {
    source.results.allSatisfy { result in
      guard !result.hasServed else { return false }
      let isBeforeRequest = result.failedPhase == .connect || result.failedPhase == .tls
      return result.isNull || result.showsWrongCertificate
        || (source.answer.isBaseline && isBeforeRequest)
    }
  }

  /// The addresses that only the baseline gives, and that show a bad certificate. Where none is
  /// checked, those that send another response.
  private func evidence(againstBaseline source: Source) -> [AddressResult] {
    let confirmed = probe.results.confirmed
    guard !confirmed.isEmpty else { return inventedResults }
    // If the other sources' addresses show a bad certificate too, the site may have a problem.
    guard
      !probe.results.contains(where: {
        !$0.origin.isFromBaselineAlone && $0.finding == .badCertificate
      })
    else { return [] }
    let loggedIn = confirmed.map(\.sample)
    return source.results.filter { result in
      guard result.origin.isFromBaselineAlone else { return false }
      if result.finding == .badCertificate { return true }
      guard !probe.isVerified, result.sample.record.hops.first?.response != nil,
        result.finding != .unreachable, result.finding.serves || !result.hasServed
      else { return false }
      let isAnonymous = result.sample.isAnonymous
      return differs(result.sample, from: isAnonymous ? probe.anonymousReplies : loggedIn)
    }
  }

  private func differs(_ sample: Sample, from genuine: [Sample]) -> Bool {
    let comparesBodies = !probe.bodyVaries && Set(genuine.map(\.bodyDigest)).count == 1
    let signature: (Sample) -> Sample.Signature = comparesBodies ? \.signature : \.headSignature
    return !genuine.contains { signature($0) == signature(sample) }
  }

  /// The addresses that the baseline also gives for a name that does not exist. They are the only
  /// evidence when HTTPDNS gave no address.
  private var inventedResults: [AddressResult] {
    guard probe.results.allSatisfy(\.origin.isFromBaselineAlone) else { return [] }
    return probe.results.filter {
      probe.invented.contains($0.address) && !(probe.isVerified && $0.hasServed)
    }
  }

  var suspectAddresses: [IPAddress] { suspects.flatMap(\.results).map(\.address).uniqued }

  var suspectLabels: [String] { suspects.map(\.answer.label).uniqued }

  /// Nothing shows that the baseline's addresses are the site's.
  var isUnproven: Bool {
    !probe.isVerified && !probe.results.isEmpty
      && probe.results.allSatisfy(\.origin.isFromBaselineAlone)
  }

  /// The address to request a second time if a different body is the only evidence, because the
  /// page may be dynamic.
  var control: AddressResult? {
    let heads = Set(suspects.flatMap(\.results).map(\.sample.headSignature))
    return probe.results.confirmed.first { heads.contains($0.sample.headSignature) }
  }

  var kind: Kind {
    if !suspects.isEmpty { return .hijackSuspected }
    guard probe.results.contains(where: \.hasServed) else { return .down }
    return probe.bad.isEmpty ? .ok : .degraded
  }

  /// `nil` if Ctrl-C came before any address had answered.
  var reachedKind: Kind? { probe.wasInterrupted && probe.results.isEmpty ? nil : kind }

  /// The addresses against which there is nothing in any run, the fastest first.
  var fastestGood: [AddressResult] {
    let suspected = Set(suspectAddresses)
    return probe.results.filter { $0.failures == 0 && !suspected.contains($0.address) }
      .map { (result: $0, total: $0.phases[.total] ?? 0) }.sorted { $0.total < $1.total }
      .map(\.result)
  }

  /// What sets the exit code.
  var failure: Failure? {
    let errors = probe.lookupErrors
    guard !probe.results.allSatisfy({ $0.isNull && !$0.origin.isFromBaselineAlone }) else {
      return Failure(
        .couldNotResolveHost,
        "Could not resolve host: \(probe.connectedTo ?? probe.url.host.string) (\(errors))")
    }
    guard kind != .ok else {
      if let missed = probe.unanswered.first {
        return Failure(.couldNotResolveHost, "The \(missed) was not probed (\(errors))")
      }
      let doubt = "The probe cannot tell whether DNS lies: HTTPDNS gave no address (\(errors))"
      return isUnproven && !errors.isEmpty ? Failure(.couldNotResolveHost, doubt) : nil
    }
    if suspects.isEmpty, probe.bad.allSatisfy({ $0.finding == .failedCheck }) {
      return probe.checkResults.failure
    }
    let failed = kind == .hijackSuspected ? suspectAddresses : probe.bad.map(\.address)
    let sources = suspects.isEmpty ? "" : " (from \(suspectLabels.joined(separator: ", ")))"
    return Failure(
      .checkFailed, "The probe's verdict is \(kind.rawValue): \(failed.summarized)\(sources)")
  }
}

extension [IPAddress] {
  /// The first few for a message, and a count of the rest.
  var summarized: String {
    count <= 8 ? listed : "\(Array(prefix(6)).listed) and \(count - 6) more"
  }
}
