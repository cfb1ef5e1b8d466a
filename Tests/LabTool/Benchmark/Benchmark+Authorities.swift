import Foundation
import Lab

extension Benchmark {
  /// The static build, with the CAs in a bundle. The overview has them in a hashed directory.
  func formsOfAuthorities() throws {
    let url = site.url()
    let rounds = 300
    let table = Table(
      "One cached HTTPS request with the static build",
      method: "HTTP/2 to nginx, \(rounds) rounds. Every client has the same CAs in the same form.",
      columns: ["CAs", "Client", "Time", "ipcurl's ratio to it", "Target"])

    func compare(_ source: String, caFile: String? = nil) throws {
      let curlFlags = caFile.map { ["--cacert", $0] } ?? []
      let client = try Client(resolvers: [network.dnsdist.dohURL], program: staticProgram)
      let ours = try Contender("static ipcurl", client, ["-sS", "--no-fallback", url] + curlFlags)
      var peers: [(contender: Contender, limit: Double?)] = []
      if let xh {
        let flags = xh.options + (caFile.map { ["--verify", $0] } ?? [])
        peers.append((try Contender(xh.name, xh.client, flags + [url]), 0.9))
      }
      // The system's curl comes first, and the target is set against the newer one.
      for (index, peer) in try curl(pin() + [url] + curlFlags).enumerated() {
        peers.append((peer, index > 0 ? 0.4 : nil))
      }
      try ([ours] + peers.map(\.contender)).race(rounds: rounds, warmUp: 3, expecting: greeting)
      table.compare(source, ours, with: peers)
    }

    try compare("`--cacert`", caFile: SystemStore.bundlePath)
    let alone = try Scratch()
    try Command("cp", SystemStore.bundlePath, alone.path).check()
    try Command("mount", "--bind", alone.path, SystemStore.location).check()
    defer { _ = try? Command("umount", SystemStore.location).check() }
    try compare("bundle alone")
  }
}
