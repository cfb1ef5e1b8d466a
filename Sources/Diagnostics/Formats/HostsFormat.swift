import Base
import HTTPDNS

/// Lines of `ADDRESS NAME`, for programs that read only `/etc/hosts`.
///
/// Such a line outlasts any TTL, so only these addresses are written: those that served a request
/// with a valid certificate, and from `--lookup`, those that did not come from system DNS. A name
/// for which this run has found none keeps its lines from the file that is replaced, unless the
/// resolvers have denied it.
struct HostsFormat: Format {
  private struct Entry {
    let host: Bytes
    var addresses: [IPAddress] = []
    /// These get no line, even if they are good for another URL of the host.
    var failed: [IPAddress] = []
    /// Why there is no address, if there is none.
    let reason: String
    var isDenied = false
  }

  private var lines: [String] = []
  private var barredLines: Set<String> = []
  private var names: Set<Hostname> = []
  private var unknownNames: [Hostname] = []
  private var hasDenial = false
  private let readEarlierReport: () -> Bytes

  init(_ setting: FormatSetting) { readEarlierReport = setting.readEarlierReport }

  mutating func add(_ record: ReportRecord) -> String {
    for entry in Self.entries(in: record) {
      guard let name = Self.name(entry.host) else { continue }
      lines += entry.addresses.map { "\($0) \(name)\n" }
      barredLines.formUnion(entry.failed.map { "\($0) \(name)\n" })
      hasDenial = hasDenial || entry.isDenied
      if !entry.addresses.isEmpty { names.insert(name) }
      if entry.addresses.isEmpty, !entry.isDenied { unknownNames.append(name) }
    }
    return ""
  }

  func finish() -> String {
    let text = unknownNames.isEmpty ? "" : readEarlierReport()
    let earlier = HostsFile(text: text, at: "")
    let kept = unknownNames.filter { !names.contains($0) }.flatMap { name in
      earlier.addresses(of: name).map { "\($0) \(name)\n" }
    }
    guard !lines.isEmpty || hasDenial || kept.contains(where: barredLines.contains) else {
      return text.string
    }
    return (lines + kept).uniqued.filter { !barredLines.contains($0) }.joined()
  }

  func omissions(in record: ReportRecord) -> [String] {
    Self.entries(in: record).filter { $0.addresses.isEmpty || Self.name($0.host) == nil }.map {
      let reason = Self.name($0.host) == nil ? "it is no host name" : $0.reason
      return "--report hosts has no line for \($0.host.excerpt): \(reason)"
    }
  }

  private static func name(_ host: Bytes) -> Hostname? {
    IPAddress(host) == nil ? try? Hostname(host) : nil
  }

  private static func entries(in record: ReportRecord) -> [Entry] {
    let unverified = "no certificate was verified for that name"
    switch record.content {
    case .transfer(let transfer):
      let host = transfer.record.url?.host ?? ""
      guard transfer.record.failure == nil else {
        let failed = transfer.address.map { [$0] } ?? []
        return [Entry(host: host, failed: failed, reason: "the transfer failed")]
      }
      guard transfer.verifiesName, transfer.record.hops.first?.url.isHTTPS == true else {
        return [Entry(host: host, reason: unverified)]
      }
      let addresses = transfer.address.map { [$0] } ?? []
      return [Entry(host: host, addresses: addresses, reason: "its address is not known")]
    case .lookups(let results):
      return results.map { result in
        Entry(
          host: Bytes(result.name), addresses: result.resolversAddresses,
          reason: "no resolver gave an address, and those of system DNS are left out",
          isDenied: result.isDenied)
      }
    case .probe(let judged):
      let host = judged.probe.url.host
      guard judged.probe.isVerified, judged.probe.verifiesName else {
        return [Entry(host: host, reason: unverified)]
      }
      let failed = judged.probe.results.filter { $0.failures > 0 }.map(\.address)
      let good = judged.fastestGood.map(\.address)
      return [Entry(host: host, addresses: good, failed: failed, reason: "no address is good")]
    case .comparison(let comparison):
      return [Entry(host: comparison.url.host, reason: "--compare judges no address; use --probe")]
    case .summary, .study: return []
    }
  }
}
