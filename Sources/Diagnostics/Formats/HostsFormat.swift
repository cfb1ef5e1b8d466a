import Base
import Curl
import HTTPDNS
import IPDirect

/// Lines of `ADDRESS NAME`, for programs that read only `/etc/hosts`.
///
/// Such a line outlasts any TTL, so only these addresses are written: those that served a request
/// with a valid certificate, and from `--lookup`, those that did not come from system DNS.
struct HostsFormat: Format {
  private struct Entry {
    let host: Bytes
    var addresses: [IPAddress] = []
    /// These get no line, even if they are good for another URL of the host.
    var failed: [IPAddress] = []
    /// Why there is no address, if there is none.
    let reason: String
  }

  private var lines: [String] = []
  private var barredLines: Set<String> = []

  init(_ setting: FormatSetting) {}

  mutating func add(_ record: Record) -> String {
    for entry in Self.entries(in: record) {
      guard let name = Self.name(entry.host) else { continue }
      lines += entry.addresses.map { "\($0) \(name)\n" }
      barredLines.formUnion(entry.failed.map { "\($0) \(name)\n" })
    }
    return ""
  }

  func finish() -> String { lines.uniqued.filter { !barredLines.contains($0) }.joined() }

  func omissions(in record: Record) -> [String] {
    Self.entries(in: record).filter { $0.addresses.isEmpty || Self.name($0.host) == nil }.map {
      let reason = Self.name($0.host) == nil ? "it is no host name" : $0.reason
      return "--report hosts has no line for \($0.host.excerpt): \(reason)"
    }
  }

  private static func name(_ host: Bytes) -> Hostname? {
    IPAddress(host) == nil ? try? Hostname(host) : nil
  }

  private static func entries(in record: Record) -> [Entry] {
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
        let answers = result.answers.filter {
          !$0.isBaseline && $0.source != .fallback && $0.source != .system
        }
        return Entry(
          host: Bytes(result.name), addresses: answers.flatMap(\.addresses),
          reason: "no resolver gave an address, and those of system DNS are left out")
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
    case .summary: return []
    }
  }
}
