import Base
import IPDirect
import TLS

/// The requests to one address, and the finding about it.
///
/// It begins with one run, and `add` takes in those of later rounds. Its sample is that of the first
/// run in which the address was bad, or else that of the last run.
struct AddressResult {
  enum Finding: String {
    case ok, slow, differs, unreachable
    case badCertificate = "bad-certificate"
    case badStatus = "bad-status"
    case failedCheck = "failed-check"

    /// `slow` and `differs` count as good, because pages and timings vary.
    var isGood: Bool { self == .ok || self == .slow || self == .differs }

    /// Whether the address served the request, whatever the checks make of the response.
    var serves: Bool { isGood || self == .failedCheck }
  }

  /// The times of one run in which the address served the request.
  private struct Timing {
    let phases: Phases
    let bytesPerSecond: Double?
  }

  let origin: AddressOrigin
  var sample: Sample
  var finding = Finding.ok
  var error: String?
  /// The handshake fails with the URL's name in it, and succeeds without.
  var isCutByName = false

  private(set) var runs = 0
  /// The runs in which the address was bad.
  private(set) var failures = 0
  /// In order of their totals.
  private var timings: [Timing] = []
  private var tally = CheckTally()

  init(_ origin: AddressOrigin, sample: Sample) {
    self.origin = origin
    self.sample = sample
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

  /// Counts a run that has been judged. The first to be added is the result's own.
  mutating func add(_ run: AddressResult) {
    runs += 1
    if !run.finding.isGood { failures += 1 }
    tally.add(run.sample.checks)
    if run.finding.serves {
      let timing = run.timingOfSample
      let total = timing.phases[.total] ?? 0
      timings.insert(
        timing, at: timings.firstIndex { $0.phases[.total] ?? 0 > total } ?? timings.count)
    }
    guard finding.isGood else { return }
    sample = run.sample
    finding = run.finding
    error = run.error
  }

  var address: IPAddress { origin.address }

  /// Whether it served the request in at least one run.
  var hasServed: Bool { !timings.isEmpty }

  /// The last hop, if it went to another host.
  var foreignHop: HopRecord? {
    ownHops.count < sample.record.hops.count ? sample.record.hops.last : nil
  }

  /// Those of the median run, if the address was always good.
  var phases: Phases { timing.phases }

  /// The body's size over the whole time of the request, as curl's `speed_download`. Of a body that was
  /// cut off, the bytes so far count.
  var bytesPerSecond: Double? { timing.bytesPerSecond }

  var certificate: Certificate? { ownHops.compactMap(\.certificate).last }
  /// In the verified chain of that certificate.
  var firstToExpire: Certificate? { ownHops.compactMap(\.firstToExpire).last }
  var checks: [CheckResult] { tally.results.about(address.description) }

  /// The phase in which its request failed. A bad status is the fault of none.
  var failedPhase: Phase? {
    guard finding == .unreachable || finding == .badCertificate else { return nil }
    guard let hop = ownHops.last else { return .dns }
    if finding == .badCertificate { return .tls }
    if hop.timestamps.connected == nil { return .connect }
    if hop.timestamps.ready == nil { return .tls }
    return hop.timestamps.firstByte == nil ? .wait : .transfer
  }

  /// It was not tried, because it is `0.0.0.0` or `::`.
  var isNull: Bool { failedPhase == .dns && address.isUnspecified }

  /// Whether its certificate was refused for more than its dates.
  var showsWrongCertificate: Bool {
    finding == .badCertificate
      && sample.record.hops.last?.attempts.last?.outcome?.showsWrongCertificate != false
  }

  /// The hops before a redirect leaves the URL's host, and with it this address.
  private var ownHops: [HopRecord] {
    let host = sample.record.url?.host ?? ""
    return Array(sample.record.hops.prefix { $0.url.host.equalsIgnoringCase(host) })
  }

  private var timing: Timing {
    finding.isGood && hasServed ? timings[(timings.count - 1) / 2] : timingOfSample
  }

  private var timingOfSample: Timing {
    let isOwnBody = (sample.bodyDigest != nil || sample.bodySize > 0) && foreignHop == nil
    let phases = Phases(ownHops.map(\.timestamps))
    let speed = phases[.total].flatMap { isOwnBody && $0 > 0 ? Double(sample.bodySize) / $0 : nil }
    return Timing(phases: phases, bytesPerSecond: speed)
  }
}
