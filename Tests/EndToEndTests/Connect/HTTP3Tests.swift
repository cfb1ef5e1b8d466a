import Lab
import Testing

/// `make test-debian13` has a libcurl and an nginx that speak HTTP/3.
@Suite(.sideBySide, .enabled(if: LoadedLibcurl.has("HTTP3") && Nginx.hasQUIC)) struct HTTP3Tests {
  let nginx: Nginx
  let client: Client

  init() throws {
    nginx = try Network.shared().nginx
    client = try Client()
  }

  private func rule(_ flag: String, isMet: Bool) throws -> [String] {
    let certificate = try #require(isMet ? nginx.certificates[Nginx.www] : .valid)
    return switch flag {
    case "--pin-cert": [flag, certificate.file]
    case "--pinnedpubkey": [flag, certificate.pin]
    case "--verify-name": [flag, isMet ? Nginx.www : "other.example"]
    default: [flag]
    }
  }

  @Test(
    arguments: ["--pin-cert", "--pinnedpubkey", "--verify-name", "--ats"],
    ["--http3", "--http3-only"])
  func trustRuleIsMetOnNewAndReusedConnections(flag: String, version: String) throws {
    // On libcurl 8.14 about one request in 100 stalls on a reused QUIC connection, in curl too.
    let retries = ["-m", "4", "--retry", "3"]
    let outcome = try client.fetch(
      version, rule(flag, isMet: true), retries, "--happy-eyeballs-timeout-ms", 5000, "--out-null",
      "-w",
      "%{num_connects} ", nginx.url("/?[1-2]"))
    #expect(outcome.code == 0 && outcome.out == "1 0 ", "\(outcome)")
    let spoken = try client.fetch("--http3-only", rule(flag, isMet: true), nginx.url("/info"))
      .report()
    #expect(spoken["protocol"] == "HTTP/3.0")
  }

  @Test(arguments: [("--pin-cert", 90), ("--pinnedpubkey", 90), ("--verify-name", 60)])
  func brokenRuleSendsNothingOnAReusedConnectionEither(flag: String, code: Int) throws {
    let wrong = try ["--http3-only"] + rule(flag, isMet: false)
    let fresh = try client.fetch(wrong, nginx.url())
    #expect(fresh.code == code && fresh.out == "", "\(fresh)")
    let right = try ["--http3-only"] + rule(flag, isMet: true)
    let reused = try client.fetch(
      right, "--out-null", nginx.url(), "--next", labCA, wrong, nginx.url())
    #expect(reused.code == code && reused.out == "", "\(reused)")
  }

  @Test func altSvcEntryLeadsToHTTP3UnlessAVersionIsChosen() throws {
    #expect(try client.fetch("--alt-svc", "alt", nginx.url("/alt-svc")).out == "ok")
    #expect(
      try client.fetch("--alt-svc", "alt", nginx.url("/info")).report()["protocol"] == "HTTP/3.0")
    let chosen = try client.fetch("--alt-svc", "alt", "--http2", nginx.url("/info")).report()
    #expect(chosen["protocol"] == "HTTP/2.0")
  }

  @Test func serverWithoutQUICIsReachedOverTCPWithTheSameRules() throws {
    let url = try WebServer(tls: .valid).url()
    #expect(try client.fetch("--http3", "--pinnedpubkey", Certificate.valid.pin, url).out == "ok")
    #expect(try client.fetch("--http3", "--pinnedpubkey", Certificate.resolver.pin, url).code == 90)
  }
}
