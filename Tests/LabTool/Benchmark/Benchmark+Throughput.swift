import Foundation
import Lab

extension Benchmark {
  private static let columns = [
    "Work", "Client", "Time", "Memory", "ipcurl's ratio to it", "Target",
  ]

  func bulkTransfers() throws {
    let (size, rounds) = (1 << 30, 3)
    let file = try site.files.writeSparse("large", size: size)
    let table = Table(
      "Large bodies",
      method: "HTTP/2 to nginx, \(rounds) rounds. Memory is the peak resident size.",
      columns: Self.columns)
    let works = [
      "1 GiB down": ["-o", "/dev/null", "-w", "%{size_download}", site.url("/files/large")],
      "1 GiB up": ["-T", file, site.url("/sink")],
    ]
    // Otherwise the first client would pay for filling the page cache.
    try Command("cksum", file).check()
    for (work, arguments) in works.sorted(by: { $0.key < $1.key }) {
      let all = try contenders(arguments)
      try all.race(rounds: rounds, expecting: "\(size)")
      let target = Table.target("under 25 MiB", isMet: all[0].memory ?? .infinity < 25)
      report(work, all, in: table, ownTarget: target)
    }
  }

  func manyURLs() throws {
    let rounds = 15
    let table = Table(
      "Many small URLs",
      method:
        "One glob over HTTP/2 to nginx: \(rounds) rounds of 5,000, then 3 of 50,000. Linear "
        + "is at most 12 times the time; flat is at most 2 MiB more.", columns: Self.columns)
    for (mode, flags) in [("serial", []), ("`-Z`", ["-Z"])] {
      func arguments(_ count: Int) -> [String] { flags + [site.url("/?n=[1-\(count)]")] }
      let few = try contenders(arguments(5000))
      try few.race(rounds: rounds, warmUp: 1, expecting: String(repeating: greeting, count: 5000))
      report("5,000, \(mode)", few, in: table)

      let many = try ipcurl(arguments(50000), measuresMemory: true)
      try [many].race(rounds: 3, expecting: String(repeating: greeting, count: 50000))
      let growth = many.median / few[0].median
      let isFlat = (many.memory ?? .infinity) <= (few[0].memory ?? 0) + 2
      let targets = [
        Table.target(String(format: "linear (%.1f times)", growth), isMet: growth <= 12),
        Table.target("flat", isMet: isFlat),
      ]
      report("50,000, \(mode)", [many], in: table, ownTarget: targets.joined(separator: "; "))
    }
  }

  private func contenders(_ arguments: [String]) throws -> [Contender] {
    try [ipcurl(arguments, measuresMemory: true)] + curl(pin() + arguments, measuresMemory: true)
  }

  private func report(_ work: String, _ all: [Contender], in table: Table, ownTarget: String = "") {
    for (index, contender) in all.enumerated() {
      let ratio = all[0].median / contender.median
      let targets = [ownTarget, Table.target("at most 1.05", isMet: ratio <= 1.05), ""]
      table.row([
        work, contender.name, Table.time(contender.median), Table.memory(contender.memory),
        index == 0 ? "" : Table.ratio(ratio), targets[index],
      ])
    }
  }
}
