import Base
import HTTPDNS
import IPDirect
import TLS

/// The request to one address, and the finding about it.
struct AddressResult {
  enum Finding: String {
    case ok, slow, differs, unreachable
    case badCertificate = "bad-certificate"
    case badStatus = "bad-status"

    /// `slow` and `differs` count as good, because pages and timings vary.
    var isGood: Bool { self == .ok || self == .slow || self == .differs }
  }

  let address: IPAddress
  let resolvers: [String]
  /// No resolver but the baseline gave it.
  let isFromBaselineAlone: Bool
  let sample: Sample
  var finding = Finding.ok
  var error: String?

  init(_ address: IPAddress, sample: Sample, answers: [LookupAnswer]) {
    let sources = answers.filter { $0.addresses.contains(address) }
    self.address = address
    self.sample = sample
    resolvers = sources.map { $0.resolver ?? $0.source?.rawValue ?? "" }
    isFromBaselineAlone = sources.allSatisfy(\.isBaseline)
    guard let failure = sample.record.failure else { return }
    if let away = foreignHop {
      finding = .badStatus
      error = "its redirect to \(away.url.host) fails: \(failure.message)"
    } else {
      let isAboutResponse = [.httpError, .tooManyRedirects].contains(failure.code)
      finding =
        failure.code.concernsCertificate
        ? .badCertificate : isAboutResponse ? .badStatus : .unreachable
      let attempt = sample.record.hops.last?.attempts.last
      error = attempt?.failure?.message ?? failure.message
    }
  }

  /// The hops before a redirect leaves the URL's host, and with it this address.
  private var ownHops: [HopRecord] {
    let host = sample.record.url?.host ?? ""
    return Array(sample.record.hops.prefix { $0.url.host.equalsIgnoringCase(host) })
  }

  /// The last hop, if it went to another host.
  var foreignHop: HopRecord? {
    ownHops.count < sample.record.hops.count ? sample.record.hops.last : nil
  }

  var phases: Phases { Phases(ownHops.map(\.timestamps)) }
  var certificate: Certificate? { ownHops.compactMap(\.certificate).last }
  var checks: [CheckResult] { sample.checks.about(address.description) }
}
