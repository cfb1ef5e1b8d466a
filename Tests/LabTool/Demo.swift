import Foundation
import Lab

/// The main job on a network whose DNS lies. Each step is checked as well as shown.
struct Demo {
  private let network: Network
  private let client: Client
  private let liar: Zone
  /// Outside a namespace the system's resolver is not ours, so options name the liar instead.
  private let isSystemLying = Lab.isIsolated

  private var site: Nginx { network.nginx }

  init() throws {
    network = try Network()
    liar = try Lab.isIsolated ? Lab.systemDNS() : network.hijacker.dns.zone
    var client = try Client(resolvers: [network.dnsdist.spec() + ",name=dnsdist"])
    client.environment["CURL_CA_BUNDLE"] = Certificate.authority.file
    self.client = client
  }

  func run() throws {
    defer { network.stop() }
    say(
      """
      The lab, all on loopback:
        nginx     127.0.0.1   serves \(Nginx.www) and \(Nginx.cdn), chosen by SNI
        dnsdist   127.0.0.1   answers honestly over DNS-over-HTTPS
        hijacker  \(Hijacker.address)  is where this network's DNS sends every name
      IPCURL_RESOLVER names dnsdist, and CURL_CA_BUNDLE the lab's throw-away CA.
      """)
    try showTheHijack()
    try fetchThroughHTTPDNS()
    try askForSecondOpinion()
    try compare()
    try probe()
    try cloneThroughExec()
    let page = try study()
    say("\nEvery step had the expected outcome. Open \(page) in a browser.")
  }

  private func showTheHijack() throws {
    let lying = ["--resolver", isSystemLying ? "system" : network.hijacker.spec]
    heading("1. With the network's DNS, plain HTTP gets the hijacker's page, and HTTPS fails")
    let plain = try show(["-sS"] + lying + [site.url(secure: false)])
    try require(plain.out == Hijacker.page, "the hijacker's page")
    let secure = try show(["-sS"] + lying + [site.url("/login")])
    try require(secure.code == 60, "a certificate failure")
  }

  private func fetchThroughHTTPDNS() throws {
    let earlierQueries = liar.queries.count
    heading("2. Through HTTPDNS the same URL works, with a body, a cookie and a second host")
    let format = #"\n%{url_effective} at %{remote_ip} (%{dns_source}), cookie %header{x-cookie}\n"#
    let outcome = try show([
      "-sSL", "-c", "cookies.txt", "-d", "user=ada", "-w", format, site.url("/login"),
    ])
    let echo = site.url("/echo", host: Nginx.cdn)
    try require(
      outcome.out == "user=ada\n\(echo) at 127.0.0.1 (httpdns), cookie session=lab\n",
      "the body and the cookie, echoed by the second host")

    heading("3. The next run takes the address from the cache")
    let lookups = network.dnsdist.zone.lookups
    let cached = try show(["-sS", "-w", #"address from: %{dns_source}\n"#, site.url()])
    try require(cached.out == "hello from \(Nginx.www)\naddress from: cache\n", "a cached address")
    try require(network.dnsdist.zone.lookups == lookups, "no further lookup")
    try require(liar.queries.count == earlierQueries, "no query to the lying DNS server")
    say("\nThe lying DNS server saw no query in steps 2 and 3.")
  }

  private func askForSecondOpinion() throws {
    heading(
      "4. A resolver can lie too. Its address fails the certificate check, so the next is asked")
    let polluted = try MockResolver(zone: Zone(["*": [Hijacker.address]]), name: "polluted")
    var user = client
    user.environment["IPCURL_RESOLVER"] = "\(polluted.spec) \(network.dnsdist.spec()),name=honest"
    say("Here IPCURL_RESOLVER names a polluted resolver first, and then an honest one.")
    let arguments = ["-sS", "-w", #"address from: %{dns_resolver} (%{dns_source})\n"#, site.url()]
    let first = try show(arguments, as: user)
    try require(
      first.out.hasSuffix("honest (httpdns)\n") && first.warnings.count == 1,
      "the second resolver's address, with one warning")
    let next = try show(arguments, as: user)
    try require(next.out.hasSuffix("honest (cache)\n"), "the answer that worked to be cached")
    try require(network.hijacker.https.requests.isEmpty, "no request to the hijacker")
  }

  private func compare() throws {
    let slow = try DNSServer()
    slow.zone.delay(by: 0.03)
    heading("5. Is IP-direct faster? Here \"direct\" is an honest DNS server that takes 30 ms")
    let arguments = ["--compare", "--baseline", "udp://\(slow.endpoint)", site.url()]
    try require(try show(arguments).code == 0, "a comparison")
    let report = try client.run(arguments, "--report", "json").report()
    try require(report["differences"]["cached"]["verdict"] == "faster", "the cached route to win")
  }

  private func probe() throws {
    heading("6. Is my DNS lying? A probe tries every address that anyone gives")
    let arguments =
      ["--probe"] + (isSystemLying ? [] : ["--baseline", network.hijacker.spec]) + [site.url()]
    let outcome = try show(arguments)
    try require(
      outcome.code == 110 && outcome.out.contains(Hijacker.address), "a finding on the hijacker")
    let report = try client.run(arguments, "--report", "json").report()
    try require(report["verdict"] == "hijack-suspected", "the verdict hijack-suspected")
  }

  private func cloneThroughExec() throws {
    heading("7. Other programs get the same protection. Here git clones past the lying DNS server")
    // git asks system DNS for this machine's own name.
    func queries() -> Int { liar.queries.count { $0.name == Nginx.www } }
    let earlierQueries = queries()
    var user = client
    user.environment["GIT_SSL_CAINFO"] = Certificate.authority.file
    let url = site.url(try site.publishGitRepository(readme: "hello"))
    _ = try show(["-v", "--exec", "git", "clone", url, "copy"], as: user)
    try require((try? user.home.read("copy/README").text) == "hello", "a clone")
    try require(queries() == earlierQueries, "no query about the site to the lying DNS server")
  }

  /// Returns the path of the page, which outlasts the lab.
  private func study() throws -> String {
    heading("8. Should we use HTTPDNS? A study of two sites, on a quick network and on a slow one")
    let urls = [site.url(), site.url(host: Nginx.cdn)]
    try client.home.write("sites.txt", urls.joined(separator: "\n"))
    let distant = try MockResolver(name: "distant")
    distant.zone.delay(by: 0.025)
    var user = client
    user.environment["IPCURL_RESOLVER"] = "\(distant.spec) \(network.dnsdist.spec()),name=nearby"
    for (label, delay) in [("office", 0.0), ("hotspot", 0.06)] {
      let local = try DNSServer()
      local.zone.delay(by: delay)
      let outcome = try show(
        [
          "--compare", "--all", "--watch", "0.1", "--runs", "15", "--label", label, "--baseline",
          "udp://\(local.endpoint)", "--report-append", "study.json", "--url", "@sites.txt",
        ], as: user)
      try require(outcome.code == 0, "every round to pass")
    }
    let page = FileManager.default.currentDirectoryPath + "/.build/study.html"
    try require(try show(["--summarize", "study.json", "--report-file", page]).code == 0, "a page")
    let text = try client.run("--summarize", "study.json").out
    say(text.components(separatedBy: "\n\n").prefix(3).joined(separator: "\n\n"))
    try require(
      text.contains(/at\s+hotspot,\s+use\s+HTTPDNS/),
      "the advice to use HTTPDNS on the slow network")
    return page
  }

  private func heading(_ text: String) { say("\n\(text)") }

  private func show(_ arguments: [String], as user: Client? = nil) throws -> Outcome {
    let words = arguments.map { $0.contains(where: " %\\".contains) ? "'\($0)'" : $0 }
    say("\n$ ipcurl " + words.joined(separator: " "))
    let outcome = try (user ?? client).run(arguments)
    say((outcome.out + outcome.err).trimmingCharacters(in: .newlines))
    if outcome.code != 0 { say("(exit \(outcome.code))") }
    return outcome
  }

  private func require(_ holds: Bool, _ expectation: String) throws {
    guard holds else { throw LabError("the demo expected \(expectation)") }
  }
}
