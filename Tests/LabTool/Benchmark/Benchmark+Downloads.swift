import Foundation
import Lab

extension Benchmark {
  private static let mebibyte = 1 << 20

  /// `--download` of both builds, beside aria2 and beside a plain transfer.
  func downloads() throws {
    let table = Table(
      "Downloads",
      method:
        "HTTPS, 3 rounds of a 24 MiB file. aria2 has `-x4 -s4 -k1M`, and gets the same addresses by DNS.",
      columns: [
        "Servers", "Client", "Time", "Ratio to the peer", "Target", "Fetched, over the file's size",
        "Memory",
      ])
    func edge(_ rate: Int) -> Edge { Edge(rate: rate * Self.mebibyte) }
    try compare("1 MiB/s, then 8", [edge(1), edge(8)], limit: 0.35, in: table)
    try compare("four of 2 MiB/s", Array(repeating: edge(2), count: 4), limit: 0.4, in: table)
    let limited = Edge(rate: 2 * Self.mebibyte, limitsEachConnection: true)
    try compare("one, at 2 MiB/s for each connection", [limited], limit: 1.2, in: table)
    try compareWithPlainTransfer(in: table)
  }

  private var builds: [(name: String, program: String)] {
    [("ipcurl", Client.binary), ("static ipcurl", staticProgram)]
  }

  /// The file and the DNS cache are removed before each sample.
  private func saving(_ name: String, _ client: Client, _ arguments: [String]) throws -> Contender {
    try Contender(name, client, arguments + ["-o", "file"], measuresMemory: true) {
      for name in ["file", ".cache"] {
        try? FileManager.default.removeItem(atPath: client.home[name])
      }
    }
  }

  private func compare(_ servers: String, _ behaviours: [Edge], limit: Double, in table: Table)
    throws
  {
    let edges = try Edges(behaviours, size: 24 * Self.mebibyte, tls: .valid)
    try Lab.systemDNS()[edges.servers[0].host] = edges.servers.map(\.address)
    let aria2 = try Client(program: "aria2c")
    let flags = ["-q", "-x4", "-s4", "-k1M", "--async-dns=false", edges.url()]
    var all = [(client: aria2, contender: try saving("aria2", aria2, flags), fetched: 0)]
    for (name, program) in builds {
      let client = try Client(edges.resolver, program: program)
      all.append((client, try saving(name, client, ["-sS", "--download", edges.url()]), 0))
    }
    for _ in 0..<3 {
      for index in all.indices.shuffled() {
        let before = edges.sent.reduce(0, +)
        try [all[index].contender].race(rounds: 1, expecting: "")
        guard try all[index].client.home.read("file") == edges.body() else {
          throw LabError("\(all[index].contender.name) saved the wrong bytes")
        }
        all[index].fetched = max(all[index].fetched, edges.sent.reduce(0, +) - before)
      }
    }
    for (index, one) in all.enumerated() {
      let share = Double(one.fetched) / Double(edges.size)
      let fetched =
        Table.ratio(share)
        + (index == 0 ? "" : ", " + Table.target("at most 1.25", isMet: share <= 1.25))
      row(
        servers, one.contender, peer: index == 0 ? nil : (all[0].contender, limit),
        fetched: fetched, in: table)
    }
  }

  private func compareWithPlainTransfer(in table: Table) throws {
    try site.files.writeSparse("download", size: 512 * Self.mebibyte)
    for (name, program) in builds {
      let client = try Client(resolvers: [network.dnsdist.dohURL], program: program)
      let flags = ["-sS", "--no-fallback", site.url("/files/download")]
      let plain = try saving("\(name) `-o`", client, flags)
      let download = try saving(name, client, flags + ["--download"])
      try [plain, download].race(rounds: 15, warmUp: 1, expecting: "")
      try FileManager.default.removeItem(atPath: client.home["file"])
      row("nginx, 512 MiB, 15 rounds", plain, peer: nil, fetched: "", in: table)
      row("nginx, 512 MiB, 15 rounds", download, peer: (plain, 1.05), fetched: "", in: table)
    }
  }

  private func row(
    _ servers: String, _ one: Contender, peer: (contender: Contender, limit: Double)?,
    fetched: String, in table: Table
  ) {
    var figures = ["", ""]
    if let (other, limit) = peer {
      let ratio = one.median / other.median
      figures = [Table.ratio(ratio), Table.target("at most \(limit)", isMet: ratio <= limit)]
    }
    table.row(
      [servers, one.name, Table.time(one.median)] + figures + [fetched, Table.memory(one.memory)])
  }
}
