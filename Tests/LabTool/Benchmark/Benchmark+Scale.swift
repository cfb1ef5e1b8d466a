import Foundation
import Lab

extension Benchmark {
  /// The arguments for 1 GiB in each direction. Each prints that size.
  func gibibyteTransfers() throws -> [(work: String, arguments: [String])] {
    let file = try site.files.writeSparse("large", size: 1 << 30)
    // Otherwise the first client would pay for filling the page cache.
    try Command("cksum", file).check()
    return [
      ("1 GiB down", ["-o", "/dev/null", "-w", "%{size_download}", site.url("/files/large")]),
      ("1 GiB up", ["-T", file, site.url("/sink")]),
    ]
  }

  /// How time and memory grow with the job, in the usual build.
  func scale() throws {
    let table = Table(
      "Scale",
      method:
        "HTTP/2 to nginx, 3 rounds. Memory is the peak resident size. Linear is at most 12 times "
        + "the time; flat is at most 2 MiB more.", columns: ["Work", "Time", "Memory", "Target"])
    func measure(_ arguments: [String], expecting output: String) throws -> Contender {
      let ours = try ipcurl(arguments, measuresMemory: true)
      try [ours].race(rounds: 3, expecting: output)
      return ours
    }
    func report(_ work: String, _ ours: Contender, targets: [String]) {
      table.row([
        work, Table.time(ours.median), Table.memory(ours.memory), targets.joined(separator: "; "),
      ])
    }

    for (work, arguments) in try gibibyteTransfers() {
      let ours = try measure(arguments, expecting: "\(1 << 30)")
      report(
        work, ours, targets: [Table.target("under 25 MiB", isMet: ours.memory ?? .infinity < 25)])
    }
    for (mode, flags) in [("one after another", []), ("`-Z`", ["-Z"])] {
      func fetch(_ count: Int) throws -> Contender {
        try measure(
          flags + [site.url("/?n=[1-\(count)]")],
          expecting: String(repeating: greeting, count: count))
      }
      let few = try fetch(5000)
      report("5,000 URLs, \(mode)", few, targets: [])
      let many = try fetch(50000)
      let growth = many.median / few.median
      let isFlat = (many.memory ?? .infinity) <= (few.memory ?? 0) + 2
      report(
        "50,000 URLs, \(mode)", many,
        targets: [
          Table.target(String(format: "linear (%.1f times)", growth), isMet: growth <= 12),
          Table.target("flat", isMet: isFlat),
        ])
    }
  }
}
