import Foundation
import Lab

extension Benchmark {
  private static let limit = ["--max-time", "5"]
  private static let method =
    "Time to succeed under `--max-time 5`: 5 rounds, or one where that fails or takes over a second."

  private var faultColumns: [String] {
    ["Fault", "ipcurl, first run", "ipcurl, next run"] + curls.map(\.name)
  }

  func addressFaults() throws {
    let table = Table(
      "A faulty first address",
      method: "DoH gives a faulty address and then a good one. " + Self.method,
      columns: faultColumns)
    let faults: KeyValuePairs<String, FaultyAddress.Fault> = [
      "silent": .silent, "refuses": .refusing, "stalls in TLS": .stallingInTLS,
      "closes in TLS": .closingInTLS, "wrong certificate": .wrongCertificate,
    ]
    for (index, (name, fault)) in faults.enumerated() {
      let faulty = try FaultyAddress(fault, address: "127.0.0.\(10 + index)", port: site.httpsPort)
      let resolver = try MockResolver(zone: Zone(["*": [faulty.address, "127.0.0.1"]]))
      table.row(try [name] + outcomes(resolvers: [url(of: resolver)], nextRun: []))
    }
  }

  func resolverFaults() throws {
    let table = Table(
      "A faulty first resolver",
      method:
        "ipcurl has a good second resolver, and its next run has `--refresh`; curl takes only "
        + "one `--doh-url`. " + Self.method, columns: faultColumns)
    let (refusing, late) = (try MockResolver(), try MockResolver())
    refusing.server.stop()
    late.zone.delay([.aaaa], by: 2)
    let faults: KeyValuePairs = [
      "silent": try MockResolver(fault: .stall),
      "refuses": refusing,
      "bad certificate": try MockResolver(tls: TLS(.wrongName)),
      "HTTP 429": try MockResolver(fault: Reply(status: 429)),
      "wrong credentials (HTTP 401)": try MockResolver(fault: Reply(status: 401)),
      "unreadable reply": try MockResolver(fault: .text("<html>")),
      "AAAA answer 2 s late": late,
    ]
    for (name, resolver) in faults {
      let chain = [url(of: resolver), network.dnsdist.dohURL]
      table.row(try [name] + outcomes(resolvers: chain, nextRun: ["--refresh"]))
    }
  }

  func lyingResolver() throws {
    let table = Table(
      "A lying first resolver",
      method:
        "The first resolver gives only a wrong address. ipcurl has an honest second one, and its "
        + "next run has the first run's cache. " + Self.method, columns: faultColumns)
    let faults: KeyValuePairs<String, FaultyAddress.Fault> = [
      "its address has a wrong certificate": .wrongCertificate, "its address refuses": .refusing,
      "its address is silent": .silent,
    ]
    for (index, (name, fault)) in faults.enumerated() {
      let faulty = try FaultyAddress(fault, address: "127.0.0.\(20 + index)", port: site.httpsPort)
      let liar = try MockResolver(zone: Zone(["*": [faulty.address]]))
      let chain = [url(of: liar), network.dnsdist.dohURL]
      table.row(try [name] + outcomes(resolvers: chain, nextRun: []))
    }
  }

  private func url(of resolver: MockResolver) -> String {
    resolver.server.url("/dns-query", host: "127.0.0.1")
  }

  private func outcomes(resolvers: [String], nextRun: [String]) throws -> [String] {
    let request = Self.limit + [site.url()]
    let first = try ipcurl(request, resolvers: resolvers, isCold: true)
    let next = try ipcurl(nextRun + request, resolvers: resolvers)
    try next.sample(expecting: greeting)
    next.discardSamples()
    let all = try [first, next] + curl(["--doh-url", resolvers[0]] + request)
    for round in 0..<5 {
      for contender in all.shuffled()
      where contender.failure == nil && (round == 0 || contender.median < 1) {
        try contender.sample(expecting: greeting)
      }
    }
    return all.map { contender in
      contender.failure.map { "fails (\($0.code)) after \(Table.time($0.seconds))" }
        ?? Table.time(contender.median)
    }
  }
}
