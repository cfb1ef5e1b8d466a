import Base
import IPDirect

/// The phases of one request that has succeeded, and when it began. A study holds millions of these.
struct Timing {
  /// What is unknown is NaN.
  private var values = SIMD8<Double>(repeating: .nan)

  init(time: Seconds?, length: (Phase) -> Seconds?) {
    for phase in Phase.allCases { values[Self.index(of: phase)] = length(phase) ?? .nan }
    values[7] = time ?? .nan
  }

  /// In seconds since 1970. The reports of 0.1.0 do not have it.
  var time: Seconds? { value(at: 7) }

  /// All phases but the lookup.
  var serverTime: Seconds? { self[.total].map { $0 - (self[.dns] ?? 0) } }

  subscript(phase: Phase) -> Seconds? { value(at: Self.index(of: phase)) }

  private func value(at index: Int) -> Seconds? { values[index].isNaN ? nil : values[index] }

  private static func index(of phase: Phase) -> Int {
    switch phase {
    case .dns: 0
    case .connect: 1
    case .tls: 2
    case .wait: 3
    case .transfer: 4
    case .ttfb: 5
    case .total: 6
    }
  }
}

/// The requests on one route of a comparison, or to one address of a watch, whether they were just made or
/// have been read from a report.
struct RouteTimes {
  /// For its addresses and for its resolvers.
  private static let listLimit = 64

  var name: String
  var successes: [Timing] = []
  /// When each failed request began.
  var failureTimes: [Seconds?] = []
  /// The successes whose status was 500 or more. They are timed, and yet did not give the user the page.
  var serverErrors = 0
  /// Those of the first hop, which is the one to the URL's host.
  var addresses: [IPAddress] = []
  var resolvers: [String] = []
  /// The first failure, or why the route was not measured.
  var error: String?

  var count: Int { successes.count + failureTimes.count }

  /// Server errors count as failures here.
  var tally: Tally {
    Tally(failures: failureTimes.count + min(serverErrors, successes.count), count: count)
  }

  /// `nil` without a request.
  var successRate: Double? { count == 0 ? nil : Double(successes.count) / Double(count) }

  func distribution(of phase: Phase) -> Distribution? {
    Distribution(successes.compactMap { $0[phase] })
  }

  func median(of phase: Phase) -> Seconds? { distribution(of: phase)?.median }

  mutating func merge(_ later: RouteTimes) {
    if failureTimes.isEmpty { error = later.error }
    successes += later.successes
    failureTimes += later.failureTimes
    serverErrors += later.serverErrors
    for address in later.addresses
    where addresses.count < Self.listLimit && !addresses.contains(address) {
      addresses.append(address)
    }
    for resolver in later.resolvers
    where resolvers.count < Self.listLimit && !resolvers.contains(resolver) {
      resolvers.append(resolver)
    }
  }

  /// Keeps the requests from that time on.
  mutating func drop(before start: Seconds) {
    let before = successes.count
    successes.removeAll { $0.time ?? 0 < start }
    // Their times are not known, so their share is kept.
    serverErrors = serverErrors * successes.count / max(before, 1)
    failureTimes.removeAll { $0 ?? 0 < start }
  }
}
