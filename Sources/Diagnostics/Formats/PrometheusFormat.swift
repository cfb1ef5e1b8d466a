import Base
import Curl
import IPDirect
import TLS

/// Prometheus's text exposition format. Every metric is a gauge.
struct PrometheusFormat: Format {
  /// The raw value is its name.
  private enum Metric: String, CaseIterable {
    case success = "ipcurl_success"
    case phase = "ipcurl_phase_seconds"
    case expiry = "ipcurl_certificate_expiry_timestamp_seconds"
    case header = "ipcurl_response_header_info"
    case time = "ipcurl_last_run_timestamp_seconds"

    var help: String {
      switch self {
      case .success: "1 if the request and all its checks passed, and otherwise 0."
      case .phase: "How long a phase of the request took."
      case .expiry: "When the server's certificate expires."
      case .header: "A response header that --report-header names."
      case .time: "When the request was made."
      }
    }
  }

  /// What is known of one URL at one address.
  private struct Target {
    var labels: [(name: String, value: String)]
    let isSuccess: Bool
    var phases: [(Phase, Seconds)] = []
    var expiry: Int?
    var headers: [ReportedHeader] = []
    var time: Seconds = 0

    init(url: String, address: IPAddress?, isSuccess: Bool) {
      labels = [("url", url), ("address", address?.description ?? "")]
      self.isSuccess = isSuccess
    }

    mutating func setPhases(_ length: (Phase) -> Seconds?) {
      phases = Phase.allCases.compactMap { phase in length(phase).map { (phase, $0) } }
    }
  }

  private var targets: [Target] = []
  /// A series may appear only once, so each set of labels has one target.
  private var positions: [String: Int] = [:]

  init(_ setting: FormatSetting) {}

  mutating func add(_ record: Record) -> String {
    for var target in Self.targets(in: record) {
      target.time = record.time
      let key = Self.text(of: target.labels)
      guard let position = positions[key] else {
        positions[key] = targets.count
        targets.append(target)
        continue
      }
      // A later success does not hide a failure.
      if targets[position].isSuccess { targets[position] = target }
    }
    return ""
  }

  func finish() -> String {
    Metric.allCases.map { metric in
      let samples = targets.flatMap { target in
        Self.samples(of: metric, for: target).map { labels, value in
          "\(metric.rawValue){\(Self.text(of: target.labels + labels))} \(value)\n"
        }
      }
      let head = "# HELP \(metric.rawValue) \(metric.help)\n# TYPE \(metric.rawValue) gauge\n"
      return samples.isEmpty ? "" : head + samples.joined()
    }.joined()
  }

  private static func samples(of metric: Metric, for target: Target)
    -> [(labels: [(name: String, value: String)], value: String)]
  {
    switch metric {
    case .success: [([], target.isSuccess ? "1" : "0")]
    case .phase: target.phases.map { ([("phase", $0.rawValue)], $1.fixed(6)) }
    case .expiry: target.expiry.map { [([], String($0))] } ?? []
    case .header:
      target.headers.compactMap { header in
        header.value.map { ([("header", header.name), ("value", $0)], "1") }
      }
    case .time: [([], target.time.fixed(3))]
    }
  }

  private static func text(of labels: [(name: String, value: String)]) -> String {
    labels.map { name, value in
      let escaped = Bytes(value.printable).replacing("\\", with: "\\\\").replacing(
        "\"", with: "\\\"")
      return "\(name)=\"\(escaped)\""
    }.joined(separator: ",")
  }

  private static func targets(in record: Record) -> [Target] {
    switch record.content {
    case .transfer(let transfer): [target(of: transfer)]
    case .lookups(let results): results.flatMap(targets(of:))
    case .probe(let judged): targets(of: judged)
    case .comparison(let comparison): targets(of: comparison)
    case .summary: []
    }
  }

  /// The expiry is the earliest of all its hops.
  private static func target(of transfer: TransferResult) -> Target {
    let record = transfer.record
    var target = Target(
      url: record.title, address: transfer.address, isSuccess: record.failure == nil)
    target.setPhases { record.phases[$0] }
    target.expiry = record.hops.compactMap(\.certificate?.notAfter).min()
    target.headers = transfer.headers
    return target
  }

  private static func targets(of lookup: LookupResult) -> [Target] {
    lookup.answers.flatMap { answer in
      let addresses: [IPAddress?] = answer.addresses.isEmpty ? [nil] : answer.addresses
      return addresses.map { address in
        var target = Target(url: lookup.name, address: address, isSuccess: address != nil)
        target.labels +=
          [("resolver", answer.label)] + (answer.region.map { [("region", $0)] } ?? [])
        target.phases = [(.dns, answer.time)]
        return target
      }
    }
  }

  private static func targets(of judged: ProbeVerdict) -> [Target] {
    let url = judged.probe.url.description
    guard !judged.probe.results.isEmpty else {
      return [Target(url: url, address: nil, isSuccess: false)]
    }
    let good = Set(judged.fastestGood.map(\.address))
    return judged.probe.results.map { result in
      var target = Target(
        url: url, address: result.address, isSuccess: good.contains(result.address))
      target.setPhases { result.phases[$0] }
      target.expiry = result.certificate?.notAfter
      target.headers = result.sample.headers
      return target
    }
  }

  /// The times are each route's medians.
  private static func targets(of comparison: Comparison) -> [Target] {
    comparison.series.filter { !$0.samples.isEmpty }.map { route in
      let passed = !comparison.results.contains { $0.subject == route.name && !$0.passed }
      var target = Target(
        url: comparison.url.description, address: route.addresses.first,
        isSuccess: route.failures.isEmpty && passed)
      target.labels.append(("route", route.name))
      target.setPhases { route.distribution(of: $0)?.median }
      target.headers = route.headers
      return target
    }
  }
}
