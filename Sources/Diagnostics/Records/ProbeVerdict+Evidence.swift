import Base
import HTTPDNS
import IPDirect

/// The verdict in words.
extension ProbeVerdict {
  /// The reasons for the verdict, as sentences.
  var evidence: [String] {
    let sentences =
      switch kind {
      case .hijackSuspected: suspects.flatMap(evidence(against:)) + [evidenceOfWitnesses]
      case .down: [evidenceForDown] + evidenceBesideErrors
      case .degraded: [evidenceForDegraded]
      case .ok: evidenceForOK + probe.unanswered.map { "But the \($0) was not probed." }
      }
    return (sentences + failing.map(remark(on:)) + evidenceOfCut).uniqued
  }

  /// The words of a command that reaches the site without the sources that fail, if there is one.
  var avoidingCommand: [String]? {
    let blamed = (suspects + failing).map(\.answer)
    let honest = witnesses.map(\.answer).filter { witness in
      !blamed.contains { $0.label == witness.label }
    }
    guard !blamed.isEmpty, let first = honest.first else { return nil }
    var command = probe.suggestedCommand
    if blamed.contains(where: { !$0.isBaseline && $0.origin != nil }) || !command.resolvers.isEmpty
    {
      let chain = honest.filter { !$0.isBaseline }
      command.resolvers = (chain.isEmpty ? [first] : chain).compactMap(\.origin)
    }
    var added: [String] = []
    if blamed.contains(where: \.isBaseline) { added.append("no-fallback") }
    if blamed.contains(where: { $0.label == LookupAnswer.etcHosts }) {
      added.append("no-etc-hosts")
    }
    // The probe's regions are not those of the user's own requests.
    return command.words(
      adding: added.map { "--" + $0 }, omitting: added + ["client-subnet"], for: probe.url)
  }

  var notes: [String] {
    var notes = probe.extraNotes + RouteNotes.unverified(probe.checks, isHTTPS: probe.url.isHTTPS)
    if let server = probe.connectedTo {
      notes.append(RouteNotes.diverted(probe.url.host, to: server))
    }
    notes += RouteNotes.mapped(among: probe.results.map(\.address))
    if !probe.lookupErrors.isEmpty { notes.append("No address from \(probe.lookupErrors).") }
    if let family = probe.skipped.first?.family {
      let name = family == .v6 ? "IPv6" : "IPv4"
      notes.append("This machine has no \(name) route, so \(probe.skipped.listed) went untried.")
    }
    if !probe.invented.isEmpty {
      notes.append(
        "The baseline invents addresses: it gave \(probe.invented.listed) for a name that does not"
          + " exist.")
    }
    if probe.bodyVaries {
      notes.append("The body changes with each request, so it is no evidence.")
    }
    let statuses = probe.results.compactMap(\.sample.status).uniqued
    if statuses.count == 1, (400..<500).contains(statuses[0]), !probe.checks.expectsStatus,
      probe.bad.isEmpty
    {
      notes.append("Every reply has status \(statuses[0]). Use --expect-status to fail on that.")
    }
    if let host = probe.results.compactMap(\.foreignHop).first?.url.host {
      notes.append(
        "A redirect led to \(host). Status and body are the final reply's; times and certificate"
          + " are the probed address's own.")
    }
    return notes
  }

  private var evidenceForDown: String {
    guard !probe.results.allSatisfy(\.isNull) else { return "There is no address to try." }
    let condition = probe.checks.expectsStatus ? " with an expected status" : ""
    return "No address served the request\(condition)."
  }

  /// The site's own servers may answer with an error while a source lies.
  private var evidenceBesideErrors: [String] {
    let genuine = probe.results.filter { probe.isVerified && $0.sample.status != nil }
    guard !genuine.isEmpty else { return [] }
    return probe.results.filter(\.showsWrongCertificate).prefix(4).map { result in
      "\(result.address) (from \(result.origin.resolvers.joined(separator: ", "))) shows a wrong"
        + " certificate and \(genuine.map(\.address).summarized) a valid one, so DNS may be lying too."
    }
  }

  private var evidenceForDegraded: String {
    let bad = probe.bad
    let list = bad.prefix(8).map { result in
      let share = result.runs > 1 ? ", \(result.failures) of \(result.runs) runs" : ""
      return "\(result.address) (\(result.finding.rawValue)\(share))"
    }
    return "\(bad.count) of \(probe.results.count.counting("address")) failed:"
      + " \(list.joined(separator: ", "))\(bad.count > list.count ? ", and more" : "")."
  }

  private var evidenceForOK: [String] {
    let results = probe.results
    let served =
      ([1: "The only address", 2: "Both addresses"][results.count]
        ?? "All \(results.count) addresses")
      + (probe.checks.isEmpty ? " served the request" : " passed the checks")
      + (probe.runs > 1 ? " in all \(probe.runs) runs." : ".")
    guard !isUnproven else {
      return [
        served, "But HTTPDNS gave no address to compare with, and no certificate was checked.",
      ]
    }
    let extra = results.filter(\.origin.isFromBaselineAlone).map(\.address)
    guard !extra.isEmpty, !results.confirmed.isEmpty else { return [served] }
    let proof = probe.isVerified ? "a valid certificate" : "a like reply"
    return [
      served,
      "Only the baseline gives \(extra.listed), but with \(proof): ordinary CDN scheduling.",
    ]
  }

  private func evidence(against suspect: Source) -> [String] {
    suspect.results.prefix(4).map { result in
      let isOnly = result.origin.isFromBaselineAlone
      let source = isOnly ? "Only the baseline (\(suspect.answer.label))" : suspect.answer.subject
      return "\(source) gives \(result.address), and it \(behaviour(of: result))."
    }
  }

  private func behaviour(of result: AddressResult) -> String {
    if result.isNull { return "is no server's address" }
    guard probe.results.contains(where: { $0.hasServed && $0.address != result.address }) else {
      return "gives the same for a name that does not exist"
    }
    switch result.finding {
    case .badCertificate:
      guard let certificate = result.certificate else { return "shows a bad certificate" }
      let name = certificate.names.first ?? certificate.subject
      return "shows a bad certificate, for \(name), issued by \(certificate.issuer)"
    case .unreachable:
      if result.sample.record.hops.last?.attempts.last?.outcome?.wasRefused == true {
        return "refuses the connection"
      }
      if result.sample.timedOut { return "is silent" }
      return result.failedPhase == .tls ? "breaks off the handshake" : "cannot be reached"
    default: return "sends another reply: \(result.sample.responseSummary)"
    }
  }

  private var evidenceOfWitnesses: String {
    let suspected = suspectAddresses
    let served = witnesses.flatMap(\.results).filter {
      $0.hasServed && !suspected.contains($0.address)
    }
    guard let first = served.first else { return "HTTPDNS gives no address." }
    let confirmed = served.filter { !$0.origin.isFromBaselineAlone }
    let shown = confirmed.isEmpty ? served : confirmed
    let labels = shown.flatMap(\.origin.resolvers).uniqued.joined(separator: ", ")
    let response = probe.isVerified ? "a valid certificate" : first.sample.responseSummary
    return "\(confirmed.isEmpty ? "The baseline" : "HTTPDNS") (\(labels)) gives"
      + " \(shown.map(\.address).uniqued.summarized), with \(response)."
  }

  private func remark(on source: Source) -> String {
    let cause =
      !probe.isVerified
      ? "No certificate was checked, so this does not show which source is right."
      : source.answer.label == LookupAnswer.etcHosts
        ? "Its line may be out of date." : "That may be a broken server, and not a lie."
    let addresses = source.results.map(\.address).summarized
    return "\(source.answer.subject) gives no address that works (\(addresses)). \(cause)"
  }

  private var evidenceOfCut: [String] {
    let cut = probe.results.filter(\.isCutByName).map(\.address)
    guard !cut.isEmpty else { return [] }
    let isEverywhere = !probe.results.contains(where: \.hasServed)
    return [
      "At \(cut.summarized), TCP connects and the handshake is cut only when it names"
        + " \(probe.url.host): without that name the server answers. Something on the path filters"
        + " by the name (SNI), or the server refuses it."
        + (isEverywhere ? " HTTPDNS cannot cure that, because it only changes the address." : "")
    ]
  }
}

extension LookupAnswer {
  /// The source, at the start of a sentence.
  fileprivate var subject: String {
    if isBaseline { return "The baseline (\(label))" }
    if label == Self.etcHosts { return label }
    return "The resolver \(label)" + (region.map { ", asked for \($0)," } ?? "")
  }
}
