import Foundation
import Lab

extension Benchmark {
  /// The system's curl makes each request: directly, through `--serve-proxy`, and through tinyproxy.
  func proxies() throws {
    let ours = try ServedProxy(Client(resolvers: [network.dnsdist.dohURL]))
    let peer = try Tinyproxy()
    defer { peer.stop() }
    try Lab.systemDNS()[Nginx.www] = ["127.0.0.1"]
    defer { try? Lab.systemDNS()[Nginx.www] = nil }
    func contenders(_ arguments: [String]) throws -> [Contender] {
      try [("ipcurl", ours.url), ("tinyproxy", peer.url), ("direct", "")].map { name, proxy in
        try Contender(name, curls[0].client, ["-sS", "-x", proxy] + arguments)
      }
    }
    let table = Table(
      "Through the proxy",
      method: "curl fetches from nginx. A relay on port 443 adds the 50 ms round trip.",
      columns: ["Work", "Way", "Time", "ipcurl's ratio to it"])

    _ = try Relay(to: site.httpsPort, roundTrip: 0.05, port: 443)
    let distant = try contenders(["https://\(Nginx.www)/"])
    try distant.race(rounds: 15, warmUp: 1, expecting: greeting)
    table.compare("HTTPS to a known host, 50 ms round trip", distant)

    let size = 1 << 30
    try Command("cksum", site.files.writeSparse("large", size: size)).check()
    let download = ["-o", "/dev/null", "-w", "%{size_download}"]
    for (work, isSecure) in [("1 GiB of HTTPS", true), ("1 GiB of plain HTTP", false)] {
      let all = try contenders(download + [site.url("/files/large", secure: isSecure)])
      try all.race(rounds: 3, expecting: "\(size)")
      table.compare(work, all)
    }
    try proxyMemory()
  }

  private func proxyMemory() throws {
    let table = Table(
      "The proxy's memory", method: "The peak resident size.", columns: ["Work", "Memory"])
    let flood = try Wire.listen { wire in while wire.send(Data(count: 1 << 16)) {} }
    let quiet = try Wire.listen { _ = $0.readToEnd() }
    let works = [
      ("1,000 open tunnels", quiet, 1000), ("A fast server with a slow client", flood, 1),
      ("200 of those", flood, 200),
    ]
    for (work, port, count) in works {
      let proxy = try ServedProxy(Client(resolvers: [network.dnsdist.dohURL]))
      let wires = try (0..<count).map { _ in try proxy.tunnel(to: Nginx.www, port: port) }
      for _ in 0..<30 where port == flood {
        for wire in wires { _ = wire.read(count: 10000) }
        Thread.sleep(forTimeInterval: 0.1)
      }
      withExtendedLifetime(wires) { table.row([work, Table.memory(proxy.status.peakMemory)]) }
    }
  }
}
