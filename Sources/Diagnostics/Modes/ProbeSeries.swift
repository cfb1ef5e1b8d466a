import Base
import IPDirect

/// The probes of one URL, over the tries of `--retry` or the rounds of `--watch`. It keeps what one probe
/// has learned for the next: the scheme of a bare name, and the addresses that have failed.
package final class ProbeSeries {
  private enum Scheme { case asTyped, https, undecided }

  private let context: DiagnosticContext
  private let subject: Subject
  private var scheme: Scheme
  /// Stays empty under `--watch`, where each round stands alone.
  private var failed = FailedAddresses()

  init(_ context: DiagnosticContext, on subject: Subject) {
    self.context = context
    self.subject = subject
    scheme = subject.isBareName ? .undecided : .asTyped
  }

  /// Throws if an address is bad, or a check failed.
  package static func run(_ context: DiagnosticContext, on subject: Subject) throws(Failure) {
    try context.runWithRetries(ProbeSeries(context, on: subject).makeTry)
  }

  private func makeTry(status: StatusLine) throws(Failure) -> DiagnosticContext.Try {
    let judged = try probe(rounds: context.options.runs ?? 1, status: status)
    let probe = judged.probe
    if judged.failure == nil, !probe.checks.isEmpty, !probe.lookupErrors.isEmpty {
      context.log.warn("the checks may have missed addresses: \(probe.lookupErrors)")
    }
    let good = Set(judged.fastestGood.map(\.address))
    let bad = probe.results.filter { !good.contains($0.address) }
    failed.add(bad.map(\.origin), answers: probe.answers, at: Clock.now)
    return DiagnosticContext.Try(
      content: .probe(judged), failure: judged.failure,
      failedRecord: bad.map(\.sample.record).askingForLongestWait)
  }

  /// Once a bare name has shown HTTPS, it is never probed by plain HTTP, which would hide an outage.
  func probe(rounds: Int, status: StatusLine) throws(Failure) -> ProbeVerdict {
    func command(_ makeRequest: @escaping () throws(Failure) -> Request) throws(Failure)
      -> ProbeCommand
    {
      try ProbeCommand(
        context, on: (subject.isBareName, makeRequest), after: failed, status: status)
    }
    guard scheme != .asTyped else { return try command(subject.makeRequest).probe(rounds: rounds) }
    let secure = try command(makeSecureRequest)
    guard scheme == .undecided, let plain = try? command(subject.makeRequest) else {
      return try secure.probe(rounds: rounds)
    }
    // `--resolve NAME:80:ADDRESS` names the server to probe, and HTTPS would reach another.
    guard secure.isDirected || !plain.isDirected else { return try plain.probe(rounds: rounds) }
    let judged = try secure.probe(rounds: rounds, needsTLS: true)
    if judged.probe.hasFoundTLS { scheme = .https }
    guard scheme == .undecided, !judged.probe.results.isEmpty, !Signals.wasInterrupted else {
      return judged
    }
    let second = try plain.probe(rounds: rounds)
    if second.probe.isSentToHTTPS { scheme = .https }
    let hasResponse = second.probe.results.contains { $0.sample.status != nil }
    return hasResponse && scheme == .undecided ? second : judged
  }

  private func makeSecureRequest() throws(Failure) -> Request {
    var request = try subject.makeRequest()
    request.url = try request.url.with(scheme: "https")
    return request
  }
}
