import Foundation
import Lab

extension Benchmark {
  func singleRequest() throws {
    let (url, rounds) = (site.url(), 200)
    let table = Table(
      "One HTTPS request", method: "HTTP/2 to nginx, DoH to dnsdist, \(rounds) rounds.",
      columns: ["Answer", "Client", "Time", "ipcurl's ratio to it", "Target"])
    func compare(_ answer: String, _ ours: Contender, _ peers: [Contender], limits: [Double]) throws
    {
      try ([ours] + peers).race(rounds: rounds, warmUp: 3, expecting: greeting)
      let limited = peers.enumerated().map { ($1, limits.dropFirst($0).first) }
      table.compare(answer, ours, with: limited)
    }

    var peers = try curl(pin() + [url], label: " `--resolve`")
    peers.insert(try Contender("minimal C program", minimalProgram(), [pin()[1], url]), at: 1)
    if let xh {
      peers.append(try Contender(xh.name, xh.client, xh.options + [url]))
    }
    var limits = [0.6, 1.15]
    if let earlierBuild {
      let client = try Client(resolvers: [network.dnsdist.dohURL], program: earlierBuild)
      peers.insert(try Contender("earlier ipcurl", client, ["-sS", "--no-fallback", url]), at: 2)
      limits.append(1.02)
    }
    try compare("cached", ipcurl([url]), peers, limits: limits)
    try compare(
      "cold", ipcurl([url], isCold: true),
      curl(["--doh-url", network.dnsdist.dohURL, url], label: " `--doh-url`"), limits: [0.3])
  }

  func distantRequest() throws {
    let rounds = 5
    let table = Table(
      "One HTTPS request over a 50 ms round trip",
      method: "A relay delays the site and the resolver; \(rounds) rounds. Round trips are the "
        + "time that 100 ms more of delay adds, divided by 100 ms.",
      columns: ["Answer", "Client", "Time", "Round trips", "ipcurl's ratio to it", "Target"])
    for isCold in [false, true] {
      func contenders(roundTrip: TimeInterval) throws -> [Contender] {
        let port = try Relay(to: site.httpsPort, roundTrip: roundTrip).port
        let resolverPort = try Relay(to: network.dnsdist.httpsPort, roundTrip: roundTrip).port
        let url = "https://\(Nginx.www):\(port)/"
        let resolver = "https://127.0.0.1:\(resolverPort)/dns-query"
        let route = isCold ? ["--doh-url", resolver] : pin(port: port)
        return try [ipcurl([url], resolvers: [resolver], isCold: isCold)]
          + curl(route + [url], label: " `\(route[0])`")
      }
      // Not against no delay: curl reads its CAs while it waits, which would hide a round trip.
      let (near, far) = (try contenders(roundTrip: 0.05), try contenders(roundTrip: 0.15))
      try (near + far).race(rounds: rounds, warmUp: 1, expecting: greeting)
      let trips = zip(far, near).map { ($0.median - $1.median) / 0.1 }
      let target = Table.target(
        "no more round trips", isMet: trips[0].rounded() <= trips[1].rounded())
      for (index, contender) in near.enumerated() {
        table.row([
          isCold ? "cold" : "cached", contender.name, Table.time(contender.median),
          String(format: "%.1f", trips[index]),
          index == 0 ? "" : Table.ratio(near[0].median / contender.median),
          index == 1 ? target : "",
        ])
      }
    }
  }

  /// The least that any program on this libcurl can do for the same request.
  private func minimalProgram() throws -> Client {
    let directory = try Scratch()
    let source = try directory.write(
      "minimal.c",
      """
      #include <curl/curl.h>
      #include <unistd.h>

      int main(int count, char **arguments) {
        if (count != 3) return 2;
        CURL *handle = curl_easy_init();
        curl_easy_setopt(handle, CURLOPT_RESOLVE, curl_slist_append(NULL, arguments[1]));
        curl_easy_setopt(handle, CURLOPT_URL, arguments[2]);
        curl_easy_setopt(handle, CURLOPT_CAINFO, NULL);
        curl_easy_setopt(handle, CURLOPT_CAPATH, "\(SystemStore.location)");
        CURLcode result = curl_easy_perform(handle);
        fflush(stdout);
        _exit(result);
      }
      """)
    let compiler = (try? Command.locate("cc")) ?? "clang"
    try Command(compiler, "-O2", "-o", directory["minimal"], source, "-lcurl").check()
    return try Client(program: directory["minimal"])
  }
}
