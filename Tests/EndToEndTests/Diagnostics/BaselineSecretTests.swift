import Foundation
import Lab
import Testing

/// `--probe` and `--compare` keep a login from an address that only the baseline gives.
@Suite(.sideBySide) struct BaselineSecretTests {
  private static let secrets = [
    ["-u", "me:s3cret"], ["-b", "id=s3cret"], ["-b", "jar"], ["--netrc-file", "netrc"],
    ["--oauth2-bearer", "s3cret"], ["-H", "X-Api-Key: s3cret"], ["--url-query", "token=s3cret"],
  ]

  let client: Client
  let site: WebServer
  let other: WebServer
  let baseline: DNSServer

  init() throws {
    client = try Client()
    let respond: @Sendable (Request) -> Reply = {
      Self.hasSecret($0) ? .text("welcome") : .text("who are you?", status: 401)
    }
    site = try WebServer(respond: respond)
    other = try WebServer(address: Lab.uniqueAddress(), port: site.port, respond: respond)
    baseline = try DNSServer(Zone(["*": [other.address]]))
    try client.home.write("jar", "\(site.host)\tFALSE\t/\tFALSE\t0\tid\ts3cret\n")
    try client.home.write("netrc", "default login me password s3cret\n")
  }

  private static func hasSecret(_ request: Request) -> Bool {
    request.head.text.contains("s3cret") || request["Authorization"] != nil
  }

  private func run(_ mode: String, _ arguments: any Arguments...) throws -> Outcome {
    try client.fetch(
      mode, "--runs", 1, "--baseline", "udp://\(baseline.endpoint)", "--report", "json",
      arguments.flatMap(\.rawArguments))
  }

  @Test(arguments: ["--probe", "--compare"], secrets)
  func addressWithoutProofIsAskedWithoutThem(mode: String, flags: [String]) throws {
    let outcome = try run(mode, flags, site.url())
    #expect(!other.requests.isEmpty && !other.requests.contains(where: Self.hasSecret))
    #expect(site.requests.contains(where: Self.hasSecret))
    #expect(try outcome.report()["notes"].strings.contains { $0.contains("without its login") })
  }

  @Test(arguments: ["--probe", "--compare"]) func loginInTheURLIsLeftOutToo(mode: String) throws {
    _ = try run(mode, site.url(host: "me:s3cret@\(site.host)"))
    #expect(!other.requests.isEmpty && !other.requests.contains(where: Self.hasSecret))
  }

  @Test func comparisonGuardsALaterHop() throws {
    let first = try WebServer { [site] _ in .redirect(to: site.url()) }
    baseline.zone[first.host] = ["127.0.0.1"]
    _ = try run("--compare", "-L", "-b", "jar", first.url())
    #expect(!other.requests.isEmpty && !other.requests.contains(where: Self.hasSecret))
  }

  @Test(arguments: [[], ["-u", "me:pw"]]) func comparisonGuardsARedirectsOwnToken(flags: [String])
    throws
  {
    let first = try WebServer { [site] _ in .redirect(to: site.url("/?token=s3cret")) }
    baseline.zone[first.host] = ["127.0.0.1"]
    _ = try run("--compare", "-L", flags, first.url())
    #expect(!other.requests.isEmpty && !other.requests.contains(where: Self.hasSecret))
    #expect(site.requests.contains(where: Self.hasSecret))
  }

  @Test func honestEdgeIsNoSuspectForWantingTheLogin() throws {
    #expect(try run("--probe", "-u", "me:s3cret", site.url()).report()["verdict"] == "ok")
  }

  @Test func hijackerIsStillExposed() throws {
    let hijacker = try Hijacker(httpPort: site.port, httpsPort: Lab.freePort())
    baseline.zone["*"] = [Hijacker.address]
    let report = try run("--probe", "-u", "me:s3cret", site.url()).report()
    #expect(report["verdict"] == "hijack-suspected")
    #expect(hijacker.http.requests.map { $0["Authorization"] } == [nil])
  }

  @Test(.isolated, arguments: ["--probe", "--compare"]) func addressWithProofGetsThem(mode: String)
    throws
  {
    _ = try WebServer(tls: .valid, address: other.address, port: 443)
    #expect(try run(mode, "-u", "me:s3cret", site.url()).code == 0)
    #expect(!other.requests.isEmpty && other.requests.allSatisfy(Self.hasSecret))
  }

  @Test func soDoesOneThatAResolverGivesToo() throws {
    baseline.zone["*"] = ["127.0.0.1"]
    #expect(try run("--compare", "-u", "me:s3cret", site.url()).code == 0)
    #expect(site.requests.allSatisfy(Self.hasSecret))
  }
}
