import Base
import IPDirect

/// Reads a line of a JSON report, of any release, back into what was measured.
extension Site {
  /// Why a line gives no measurement.
  enum Unreadable: String, Error {
    case notJSON = "it is not one whole JSON object"
    case otherVersion = "it is not a report of version 1"
    case summary = "it is a summary, whose samples its own input has"
    case otherMode = "it is not a report of --compare or --watch"
  }

  /// No request takes this many milliseconds.
  private static let longestLength = 1e10

  /// - Parameter label: For a record that has none.
  init(line: Bytes, label: String?) throws(Unreadable) {
    guard let record = JSON(parsing: line, skipping: Self.skips), record.members != nil else {
      throw .notJSON
    }
    guard record["version"].integer == JSON.reportVersion.integer else { throw .otherVersion }
    guard record.members?.contains(where: { $0.key == "first_time" }) == false else {
      throw .summary
    }
    guard let url = record["url"].string else { throw .otherMode }
    let time = record["time"].time
    let compared = record["routes"].members
    self.init(
      key: Key(
        url: url, label: record["label"].string ?? label, mode: compared == nil ? .watch : .compare)
    )
    period = time.map { $0...$0 }
    isVerified = record["verified"].bool ?? false
    runs = 1
    if let compared {
      routes = compared.map { Self.route(named: $0.key, $0.value, at: time) }
      runs = routes.map(\.count).max() ?? 0
      comparedRuns = record["same_reply"].isNull ? 0 : runs
      differingRuns = record["same_reply"].bool == false ? runs : 0
      mayRedirect = record["redirected"].bool ?? true
      timeToLive = record["ttl"].integer
      let times = routes.lazy.flatMap(\.successes).compactMap(\.time)
      period = times.reduce(period) { $0.joined(with: $1...$1) }
    } else if let code = record["exit_code"].integer {
      routes = [
        Self.request(
          record, to: record["hops"].array?.first?["address"], hasFailed: code != 0, at: time)
      ]
      failedRuns = code == 0 ? 0 : 1
    } else if let addresses = record["addresses"].array {
      routes = addresses.map {
        Self.request($0, to: $0["address"], hasFailed: !$0["error"].isNull, at: time)
      }
      if routes.isEmpty { routes = [Self.request(.null, to: nil, hasFailed: true, at: time)] }
      let hasFailedCheck = record["checks"].array?.contains { $0["passed"].bool == false } == true
      failedRuns = record["verdict"].string != "ok" || hasFailedCheck ? 1 : 0
    } else {
      throw .otherMode
    }
  }

  /// Equal for a record that occurs twice, however it has been formatted.
  var fingerprint: Int {
    var hasher = Hasher()
    hasher.combine(key)
    hasher.combine(period)
    for route in routes {
      hasher.combine(route.failureTimes)
      for timing in route.successes { hasher.combine(timing[.total]) }
    }
    return hasher.finalize()
  }

  /// Most of a record is derived from its samples, and to build that too would triple the time.
  private static func skips(in outer: String?, _ key: String) -> Bool {
    switch outer {
    case nil: key == "differences" || key == "effects" || key == "conclusion" || key == "notes"
    case "routes": key == "phases" || key == "headers" || key == "success_rate"
    case "hops": key != "address"
    default: key == "certificate"
    }
  }

  private static func route(named name: String, _ route: JSON, at time: Seconds?) -> RouteTimes {
    let samples = route["samples"].array ?? []
    let count = min(max(0, route["failures"].integer ?? 0), DiagnosticOptions.runLimit)
    let failureTimes = count == 0 ? [] : route["failure_times"].array?.map(\.time)
    return RouteTimes(
      name: name, successes: samples.map { timing(of: $0, at: $0["time"].time ?? time) },
      failureTimes: failureTimes ?? Array(repeating: time, count: count),
      serverErrors: min(max(0, route["server_errors"].integer ?? 0), samples.count),
      addresses: route["addresses"].array?.compactMap { $0.string.flatMap { IPAddress(Bytes($0)) } }
        ?? [],
      resolvers: route["resolvers"].array?.compactMap(\.string) ?? [], error: route["error"].string)
  }

  private static func request(
    _ request: JSON, to address: JSON?, hasFailed: Bool, at time: Seconds?
  ) -> RouteTimes {
    RouteTimes(
      name: address?.string ?? "no address",
      successes: hasFailed ? [] : [timing(of: request["phases"], at: time)],
      failureTimes: hasFailed ? [time] : [], error: request["error"].string)
  }

  private static func timing(of phases: JSON, at time: Seconds?) -> Timing {
    Timing(time: time) { phase in
      phases[phase.rawValue].double.flatMap { (0..<longestLength).contains($0) ? $0 / 1000 : nil }
    }
  }
}

extension JSON {
  fileprivate var time: Seconds? { string.flatMap(Clock.time(ofTimestamp:)) }
}
