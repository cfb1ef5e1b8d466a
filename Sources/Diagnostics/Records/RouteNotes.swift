import Base
import IPDirect

/// The notes that say what a report has really tested, where that is not what its URL suggests.
enum RouteNotes {
  static func all(for records: [TransferRecord], checks: Checks) -> [String] {
    let hops = records.flatMap(\.hops)
    let candidates = hops.compactMap(\.candidate)
    let diversions = hops.compactMap { hop in hop.connectedTo.map { diverted(hop.url.host, to: $0) }
    }
    let names = candidates.compactMap(\.pinnedName).uniqued.map {
      "--ip sent the request to an address of \($0)."
    }
    return unverified(checks, isHTTPS: hops.contains(where: \.url.isHTTPS)) + diversions.uniqued
      + names
      + mapped(among: candidates.compactMap(\.address))
  }

  static func unverified(_ checks: Checks, isHTTPS: Bool) -> [String] {
    guard isHTTPS, let setting = checks.insecureSetting else { return [] }
    return ["No certificate was verified, because of \(setting). Any server could have answered."]
  }

  static func diverted(_ host: Bytes, to server: String) -> String {
    "The connection for \(host) was sent to \(server), so that is the server that was tested."
  }

  static func mapped(among addresses: [IPAddress]) -> [String] {
    let mapped = addresses.filter { $0.unmapped != $0 }.uniqued
    guard !mapped.isEmpty else { return [] }
    return [
      "\(mapped.summarized) is IPv4 written as IPv6. The connection went by IPv4 to"
        + " \(mapped.map(\.unmapped).summarized), and did not test IPv6."
    ]
  }
}
