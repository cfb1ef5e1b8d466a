import Base
import Curl
import IPDirect

/// The result of `--probe`: what each address did, and the verdict drawn from that.
struct Probe {
  enum Verdict: String {
    case ok, degraded, down
    case hijackSuspected = "hijack-suspected"
  }

  let url: URL
  /// HTTPS with certificate verification on.
  let isVerified: Bool
  /// `--expect-status` says which statuses are good.
  let expectsStatus: Bool
  var answers: [LookupAnswer] = []
  var results: [AddressResult] = []
  /// Of a family that this machine has no route for.
  var skipped: [IPAddress] = []
  /// What the baseline gave for a name that does not exist.
  var invented: [IPAddress] = []
  /// One address gave two different bodies.
  var bodyVaries = false
  var extraNotes: [String] = []
  var wasInterrupted = false

  mutating func judge(_ samples: [(IPAddress, Sample)]) {
    results = samples.map { AddressResult($0, sample: $1, answers: answers) }
    judgeStatuses()
    markSlowAndDifferent()
  }

  /// The good results that others are compared with: those of HTTPDNS addresses, if there are any.
  private var references: [AddressResult] {
    confirmedResults.isEmpty ? results.filter(\.finding.isGood) : confirmedResults
  }

  private var confirmedResults: [AddressResult] {
    results.filter { $0.finding.isGood && !$0.isFromBaselineAlone }
  }

  /// A 4xx that every address gives is caused by the request, so it does not count against them.
  private mutating func judgeStatuses() {
    let othersServe = (isVerified ? results : references).contains { $0.sample.status ?? 400 < 400 }
    for (index, result) in results.enumerated() where result.finding.isGood {
      guard let status = result.sample.status else { continue }
      let isBad =
        expectsStatus
        ? result.checks.contains { $0.kind == .status && !$0.passed }
        : status >= 500 || (status >= 400 && othersServe)
      if isBad {
        results[index].finding = .badStatus
        results[index].error = "status \(status)"
      }
    }
  }

  private mutating func markSlowAndDifferent() {
    let references = references
    let votes = references.map { one in
      references.filter { $0.sample.hasSameResponse(as: one.sample) }
    }
    let usual = votes.max { $0.count < $1.count }?.first
    let good = results.filter(\.finding.isGood)
    for (index, result) in results.enumerated() where result.finding.isGood {
      let others = good.filter { $0.address != result.address }.compactMap { $0.phases[.total] }
      if let usual, !result.sample.hasSameResponse(as: usual.sample) {
        results[index].finding = .differs
      } else if let typical = Distribution(others)?.median, let own = result.phases[.total],
        own > max(2 * typical, typical + 0.1)
      {
        results[index].finding = .slow
      }
    }
  }

  /// The baseline's own addresses that show evidence of a hijack.
  var suspects: [AddressResult] {
    let confirmedResults = confirmedResults
    guard !confirmedResults.isEmpty else { return inventedResults }
    // If HTTPDNS's addresses show a bad certificate too, the site has a problem of its own.
    guard !results.contains(where: { !$0.isFromBaselineAlone && $0.finding == .badCertificate })
    else { return [] }
    let comparesBodies = !bodyVaries && Set(confirmedResults.map(\.sample.bodyDigest)).count == 1
    return results.filter { result in
      guard result.isFromBaselineAlone else { return false }
      if result.finding == .badCertificate { return true }
      guard !isVerified, result.sample.record.hops.first?.response != nil,
        result.finding != .unreachable
      else { return false }
      return !confirmedResults.contains {
        comparesBodies
          ? $0.sample.hasSameResponse(as: result.sample) : $0.sample.hasSameHead(as: result.sample)
      }
    }
  }

  /// The addresses that the baseline also gives for a name that does not exist. They are the only
  /// evidence when HTTPDNS gave no address.
  private var inventedResults: [AddressResult] {
    guard results.allSatisfy(\.isFromBaselineAlone) else { return [] }
    return results.filter { invented.contains($0.address) && !(isVerified && $0.finding.isGood) }
  }

  /// Nothing shows that the baseline's addresses are the site's.
  private var isUnproven: Bool {
    !isVerified && !results.isEmpty && results.allSatisfy(\.isFromBaselineAlone)
  }

  /// The address to request a second time if a different body is the only evidence, because the
  /// page may be dynamic.
  var control: AddressResult? {
    let suspects = suspects.filter { $0.finding != .badCertificate }
    return confirmedResults.first { good in
      suspects.contains { $0.sample.hasSameHead(as: good.sample) }
    }
  }

  var bad: [AddressResult] { results.filter { !$0.finding.isGood } }

  var verdict: Verdict {
    if !suspects.isEmpty { return .hijackSuspected }
    return bad.count == results.count ? .down : bad.isEmpty ? .ok : .degraded
  }

  var checks: [CheckResult] { results.flatMap(\.checks) }

  var failure: Failure? {
    guard !results.isEmpty else {
      return Failure(.couldNotResolveHost, "Could not resolve host: \(url.host) (\(lookupErrors))")
    }
    let failedAddresses = (verdict == .hijackSuspected ? suspects : bad).map(\.address)
    guard !failedAddresses.isEmpty else {
      let doubt =
        "The probe cannot tell whether DNS lies: HTTPDNS gave no address (\(lookupErrors))"
      return checks.failure
        ?? (isUnproven && !lookupErrors.isEmpty ? Failure(.couldNotResolveHost, doubt) : nil)
    }
    return Failure(
      .checkFailed, "The probe's verdict is \(verdict.rawValue): \(failedAddresses.listed)")
  }

  var lookupErrors: String {
    answers.compactMap { answer in answer.error.map { "\(answer.resolver ?? "given"): \($0)" } }
      .joined(separator: "; ")
  }

  /// The reasons for the verdict, as sentences.
  var evidence: [String] {
    let total = "\(results.count) addresses"
    switch verdict {
    case .hijackSuspected: return suspects.map(evidence(against:)) + [evidenceForHTTPDNS]
    case .down:
      return [
        results.isEmpty
          ? "There is no address to try."
          : "No address served the request\(expectsStatus ? " with an expected status" : "")."
      ]
    case .degraded:
      let list = bad.map { "\($0.address) (\($0.finding.rawValue))" }.joined(separator: ", ")
      return ["\(bad.count) of \(total) failed: \(list)."]
    case .ok:
      let extra = results.filter(\.isFromBaselineAlone).map(\.address)
      let served =
        "\(results.count == 1 ? "The only address" : "All \(total)") served the request\(checks.failure == nil ? "" : ", but a check failed")."
      guard !isUnproven else {
        return [
          served, "But HTTPDNS gave no address to compare with, and no certificate was checked.",
        ]
      }
      guard !extra.isEmpty, !confirmedResults.isEmpty else { return [served] }
      let proof = isVerified ? "a valid certificate" : "a like reply"
      return [
        served,
        "Only the baseline gives \(extra.listed), but with \(proof): ordinary CDN scheduling.",
      ]
    }
  }

  private func evidence(against suspect: AddressResult) -> String {
    let lead = "Only the baseline (\(suspect.resolvers.joined())) gives \(suspect.address), and it"
    guard !confirmedResults.isEmpty else {
      return "\(lead) gives the same for a name that does not exist."
    }
    guard suspect.finding == .badCertificate else {
      return "\(lead) sends another reply: \(suspect.sample.responseSummary)."
    }
    guard let certificate = suspect.certificate else { return "\(lead) shows a bad certificate." }
    let name = certificate.names.first ?? certificate.subject
    return "\(lead) shows a bad certificate, for \(name), issued by \(certificate.issuer)."
  }

  private var evidenceForHTTPDNS: String {
    guard !confirmedResults.isEmpty else { return "HTTPDNS gives no address." }
    let response =
      isVerified ? "a valid certificate" : confirmedResults.first?.sample.responseSummary ?? ""
    return "HTTPDNS gives \(confirmedResults.map(\.address).listed), with \(response)."
  }

  var notes: [String] {
    var notes = extraNotes
    if !lookupErrors.isEmpty { notes.append("No address from \(lookupErrors).") }
    if let family = skipped.first?.family {
      let name = family == .v6 ? "IPv6" : "IPv4"
      notes.append("This machine has no \(name) route, so \(skipped.listed) went untried.")
    }
    if !invented.isEmpty {
      notes.append(
        "The baseline invents addresses: it gave \(invented.listed) for a name that does not exist."
      )
    }
    if bodyVaries { notes.append("The body changes with each request, so it is no evidence.") }
    let statuses = results.compactMap(\.sample.status).uniqued
    if statuses.count == 1, (400..<500).contains(statuses[0]), !expectsStatus, bad.isEmpty {
      notes.append("Every reply has status \(statuses[0]). Use --expect-status to fail on that.")
    }
    if let host = results.compactMap(\.foreignHop).first?.url.host {
      notes.append(
        "A redirect led to \(host). Status and body are the final reply's; times and certificate"
          + " are the probed address's own.")
    }
    return notes
  }
}
