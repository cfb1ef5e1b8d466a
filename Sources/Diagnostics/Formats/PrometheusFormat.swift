import Base
import IPDirect

/// Prometheus's text exposition format. Every metric is a gauge.
struct PrometheusFormat: Format {
  private typealias Labels = [(name: String, value: String)]

  /// What is known of one URL at one address.
  private struct Instance {
    let url: String
    var labels: Labels
    let isSuccess: Bool
    var phases: [(Phase, Seconds)] = []
    var expiry: Int?
    var chainExpiry: Int?
    var headers: [ReportedHeader] = []
    var time: Seconds = 0

    init(url: String, address: IPAddress?, isSuccess: Bool) {
      self.url = url
      labels = [("url", url), ("address", address?.description ?? "")]
      self.isSuccess = isSuccess
    }

    mutating func setPhases(_ length: (Phase) -> Seconds?) {
      phases = Phase.allCases.compactMap { phase in length(phase).map { (phase, $0) } }
    }
  }

  private var instances: [Instance] = []
  /// A series may appear only once, so each set of labels has one instance.
  private var positions: [String: Int] = [:]
  /// The URLs of which something is wrong.
  private var failedURLs: Set<String> = []
  /// That of `--label`, which every series has.
  private var place: Labels = []

  mutating func add(_ record: ReportRecord) -> String {
    place = record.label.map { [("label", $0)] } ?? []
    let hasFault = Self.hasFault(record)
    for var instance in Self.instances(in: record) {
      instance.time = record.time
      if !instance.isSuccess || hasFault { failedURLs.insert(instance.url) }
      let key = Self.text(of: instance.labels)
      guard let position = positions[key] else {
        positions[key] = instances.count
        instances.append(instance)
        continue
      }
      // A later success does not hide a failure.
      if instances[position].isSuccess { instances[position] = instance }
    }
    return ""
  }

  func finish() -> String {
    let urls = instances.map(\.url).uniqued.map { url in
      (labels: [(name: "url", value: url)] + place, value: failedURLs.contains(url) ? "0" : "1")
    }
    return Self.gauge(
      "up", "1 if every address succeeded, passed its checks and gave no 5xx.", urls)
      + metric("success", "1 if the request and all its checks passed, and otherwise 0.") {
        [([], $0.isSuccess ? "1" : "0")]
      }
      + metric("phase_seconds", "How long a phase of the request took.") {
        $0.phases.map { ([("phase", $0.rawValue)], $1.fixed(6)) }
      }
      + metric("certificate_expiry_timestamp_seconds", "When the server's certificate expires.") {
        $0.expiry.map { [([], String($0))] } ?? []
      }
      + metric(
        "chain_expiry_timestamp_seconds", "When the verified chain's first certificate expires."
      ) {
        $0.chainExpiry.map { [([], String($0))] } ?? []
      }
      + metric("response_header_info", "A response header that --report-header names.") {
        $0.headers.compactMap { header in
          header.value.map { ([("header", header.name), ("value", $0)], "1") }
        }
      }
      + metric("last_run_timestamp_seconds", "When the request was made.") {
        [([], $0.time.fixed(3))]
      }
  }

  private func metric(_ name: String, _ help: String, samples: (Instance) -> [(Labels, String)])
    -> String
  {
    let series = instances.flatMap { instance in
      samples(instance).map { (instance.labels + $0 + place, $1) }
    }
    return Self.gauge(name, help, series)
  }

  private static func gauge(
    _ name: String, _ help: String, _ series: [(labels: Labels, value: String)]
  )
    -> String
  {
    let lines = series.map { "ipcurl_\(name){\(text(of: $0.labels))} \($0.value)\n" }
    let head = "# HELP ipcurl_\(name) \(help)\n# TYPE ipcurl_\(name) gauge\n"
    return lines.isEmpty ? "" : head + lines.joined()
  }

  private static func text(of labels: Labels) -> String {
    labels.map { name, value in
      let escaped = Bytes(value.printable).replacing("\\", with: "\\\\").replacing(
        "\"", with: "\\\"")
      return "\(name)=\"\(escaped)\""
    }.joined(separator: ",")
  }

  /// Whether something is wrong that need not fail any one request.
  private static func hasFault(_ record: ReportRecord) -> Bool {
    let statuses: [Int?]
    switch record.content {
    case .transfer(let transfer): statuses = [transfer.record.status]
    case .probe(let judged):
      guard judged.failure == nil else { return true }
      statuses = judged.probe.results.map(\.sample.status)
    case .comparison(let comparison): statuses = comparison.series.flatMap(\.samples).map(\.status)
    case .lookups, .summary, .study: statuses = []
    }
    return statuses.contains { $0 ?? 0 >= 500 }
  }

  private static func instances(in record: ReportRecord) -> [Instance] {
    switch record.content {
    case .transfer(let transfer): [instance(of: transfer)]
    case .lookups(let results): results.flatMap(instances(of:))
    case .probe(let judged): instances(of: judged)
    case .comparison(let comparison): instances(of: comparison)
    case .summary, .study: []
    }
  }

  /// The expiry is the earliest of all its hops.
  private static func instance(of transfer: TransferResult) -> Instance {
    let record = transfer.record
    var instance = Instance(
      url: record.title, address: transfer.address, isSuccess: record.failure == nil)
    instance.setPhases { record.phases[$0] }
    instance.expiry = record.hops.compactMap(\.certificate?.notAfter).min()
    instance.chainExpiry = record.hops.compactMap(\.firstToExpire?.notAfter).min()
    instance.headers = transfer.headers
    return instance
  }

  private static func instances(of lookup: LookupResult) -> [Instance] {
    lookup.answers.flatMap { answer in
      let addresses: [IPAddress?] = answer.addresses.isEmpty ? [nil] : answer.addresses
      return addresses.map { address in
        var instance = Instance(url: lookup.name, address: address, isSuccess: address != nil)
        instance.labels +=
          [("resolver", answer.label)] + (answer.region.map { [("region", $0)] } ?? [])
        instance.phases = [(.dns, answer.time)]
        return instance
      }
    }
  }

  private static func instances(of judged: ProbeVerdict) -> [Instance] {
    let url = judged.probe.url.description
    guard !judged.probe.results.isEmpty else {
      return [Instance(url: url, address: nil, isSuccess: false)]
    }
    let good = Set(judged.fastestGood.map(\.address))
    return judged.probe.results.map { result in
      var instance = Instance(
        url: url, address: result.address, isSuccess: good.contains(result.address))
      instance.setPhases { result.phases[$0] }
      instance.expiry = result.certificate?.notAfter
      instance.chainExpiry = result.firstToExpire?.notAfter
      instance.headers = result.sample.headers
      return instance
    }
  }

  /// The times are each route's medians.
  private static func instances(of comparison: Comparison) -> [Instance] {
    zip(comparison.series, comparison.site.routes).filter { $1.count > 0 }.map { route, times in
      let passed = !comparison.results.contains { $0.subject == route.name && !$0.passed }
      var instance = Instance(
        url: comparison.url.description, address: times.addresses.first,
        isSuccess: route.failures.isEmpty && passed)
      instance.labels.append(("route", route.name))
      instance.setPhases { times.median(of: $0) }
      instance.headers = route.headers
      return instance
    }
  }
}
