import Foundation
import Lab

extension Benchmark {
  /// The flags that walk a whole body, with the static build.
  func largeInputs() throws {
    let client = try Client(resolvers: [network.dnsdist.dohURL], program: staticProgram)
    let line = Data("A line of text, with words & a few signs: 50% of (them) need no escape.\n")
    var text = Data()
    while text.count < 100_000_000 { text += line }
    let file = try client.home.write("input", text)
    defer { try? FileManager.default.removeItem(atPath: file) }
    let table = Table(
      "Large inputs", method: "100 MB of text over plain HTTP, 3 rounds.",
      columns: ["Flags", "Client", "Time", "ipcurl's ratio to it", "Target"])
    let flagSets = [
      ["--data-urlencode", "a@FILE"], ["-d", "@FILE"], ["--data-binary", "@FILE"],
      ["--json", "@FILE"],
      ["-F", "a=<FILE"], ["-F", "a=@FILE;encoder=base64"],
      ["--crlf", "-H", "Transfer-Encoding: chunked", "-T", "FILE"],
      ["--aws-sigv4", "aws:amz:a:b", "-u", "a:b", "--data-binary", "@FILE"],
    ]
    for flags in flagSets {
      let arguments =
        flags.map { $0.replacing("FILE", with: file) } + [
          "-fo", "/dev/null", site.url("/sink", secure: false),
        ]
      let ours = try Contender("ipcurl", client, ["-sS", "--no-fallback"] + arguments)
      let peers = try curl(pin(port: site.httpPort) + arguments)
      for peer in peers { try peer.sample(expecting: "") }
      // curl 7.88 refuses to encode so much. The target is set against the newer curl.
      let able = peers.enumerated().filter { $1.failure == nil }
      try ([ours] + able.map(\.element)).race(rounds: 3, expecting: "")
      table.compare(
        "`\(flags.joined(separator: " "))`", ours, with: able.map { ($1, $0 > 0 ? 1.5 : nil) })
    }
  }
}
