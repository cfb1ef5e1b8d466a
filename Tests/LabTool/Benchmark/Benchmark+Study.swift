import Foundation
import Lab

extension Benchmark {
  /// Summarizes a week of ten sites. The records are copies of real ones, each with its own time and figures.
  func study() throws {
    let (sites, rounds) = (10, 10_000)
    let client = try Client(resolvers: [network.dnsdist.dohURL])
    let baseline = try DNSServer()
    let real = try client.command(
      "--compare", "--watch", "0.01", "--runs", 200, "--baseline", "udp://\(baseline.endpoint)",
      "--label", "office",
      "--report", "json", site.url("/?SITE")
    ).check().out
    let templates = real.split(separator: "\n").map { line in
      line.replacing(/"time":"[^"]*"/, with: #""time":"TIME""#).components(separatedBy: "TIME")
    }
    let file = try FileHandle(
      forWritingTo: URL(fileURLWithPath: client.home.write("week.json", "")))
    defer { try? FileManager.default.removeItem(atPath: client.home["week.json"]) }
    var dice = Dice(seed: 1)
    let formatter = ISO8601DateFormatter()
    for number in 0..<sites {
      let own = templates.map { $0.map { String($0).replacing("SITE", with: "\(number)") } }
      for round in 0..<rounds {
        let time = formatter.string(from: Date(timeIntervalSince1970: 1.8e9 + 60 * Double(round)))
        try file.write(contentsOf: Data(dice.pick(own).joined(separator: time) + "\n"))
      }
    }
    let summary = try Contender(
      "ipcurl", client, ["--summarize", "week.json", "--report-file", "week.html"],
      measuresMemory: true)
    let reader = try Contender(
      "sha256sum", Client(program: "sh"),
      ["-c", "sha256sum \(client.home["week.json"]) >/dev/null"])
    try [summary, reader].race(rounds: 3, expecting: "")
    let page = try client.home.read("week.html")
    guard page.text.contains("\(sites * rounds * 4) requests") else {
      throw LabError("the page lacks records")
    }
    let table = Table(
      "A summary of 100,000 records",
      method: "The file has \(try file.offset() >> 20) MiB. There are 3 rounds.",
      columns: ["Figure", "Value", "Target"])
    table.row([
      "Time", Table.time(summary.median), Table.target("under 10 s", isMet: summary.median < 10),
    ])
    table.row(["Ratio to sha256sum of the file", Table.ratio(summary.median / reader.median), ""])
    table.row([
      "Memory", Table.memory(summary.memory),
      Table.target("under 200 MiB", isMet: summary.memory ?? 200 < 200),
    ])
    table.row([
      "Page", "\(page.count / 1000) kB", Table.target("under 2 MB", isMet: page.count < 2_000_000),
    ])
  }
}
