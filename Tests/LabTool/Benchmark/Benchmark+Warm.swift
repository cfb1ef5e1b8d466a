import Foundation
import Lab

extension Benchmark {
  private static let warmColumns = ["Work", "Client", "Time", "The first client's ratio to it"]

  /// Every peer makes a new connection for each call.
  func warmCalls() throws {
    let table = Table(
      "Warm calls", method: "HTTP/2 to nginx, with a cached answer. The peers connect afresh.",
      columns: Self.warmColumns)
    let client = try Client(resolvers: [network.dnsdist.dohURL]).warm
    defer { _ = try? client.run("--warm-stop") }
    let request = ["-sS", "--no-fallback", site.url()]

    let single =
      try [Contender("ipcurl-warm", client, request), ipcurl([site.url()])] + peers(of: site.url())
    let parallel = try single.map { try $0.repeated(100, atOnce: 8) }
    try parallel.race(rounds: 10, warmUp: 1, expecting: String(repeating: greeting, count: 100))
    table.compare("100 calls under `xargs -P8`", parallel)

    let starting = try Contender("ipcurl-warm", client, request) {
      try client.command("--warm-stop").check()
    }
    let first = try [starting, ipcurl([site.url()])]
    try first.race(rounds: 200, warmUp: 1, expecting: greeting)
    table.compare("The call that starts a worker", first)

    try distantWarmCalls()
    try workerMemory(client, request)
  }

  private func peers(of url: String) throws -> [Contender] {
    try xh.map { [try Contender($0.name, $0.client, $0.options + [url])] } ?? curl(pin() + [url])
  }

  private func distantWarmCalls() throws {
    let table = Table(
      "Warm calls over a 50 ms round trip",
      method: "A relay delays the site and the resolver; 10 rounds.",
      columns: ["Answer", "Client", "Time", "Round trips"])
    let port = try Relay(to: site.httpsPort, roundTrip: 0.05).port
    let resolver =
      "https://127.0.0.1:\(try Relay(to: network.dnsdist.httpsPort, roundTrip: 0.05).port)/dns-query"
    let client = try Client(resolvers: [resolver]).warm
    defer { _ = try? client.run("--warm-stop") }
    for (answer, flags) in [("cached", []), ("fresh", ["--refresh"])] {
      let request = flags + ["https://\(Nginx.www):\(port)/"]
      let all = try [
        Contender("ipcurl-warm", client, ["-sS"] + request), ipcurl(request, resolvers: [resolver]),
      ]
      try all.race(rounds: 10, warmUp: 1, expecting: greeting)
      for one in all {
        table.row([
          answer, one.name, Table.time(one.median), String(format: "%.1f", one.median / 0.05),
        ])
      }
    }
  }

  private func workerMemory(_ client: Client, _ request: [String]) throws {
    let table = Table(
      "A worker's memory", method: "The peak resident size.", columns: ["Calls", "Memory"])
    try client.command("--warm-stop").check()
    let command = try client.command(request)
    for count in 1...10000 {
      try command.check()
      guard [100, 1000, 10000].contains(count) else { continue }
      table.row([
        "\(count)", Table.memory(try client.workers.first.map { ProcessStatus(of: $0).peakMemory }),
      ])
    }
  }
}
