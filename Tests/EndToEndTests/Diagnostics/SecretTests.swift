import Foundation
import Lab
import Testing

/// No password or token reaches a message or a report.
@Suite(.sideBySide) struct SecretTests {
  let client: Client

  init() throws { client = try Client() }

  @Test(arguments: [
    "http://me:s3cret/x@host", "http://me:4321/s3cret@host", "http://me:a@s3cret#x@host",
    "gopher://me:s3cret@host", "me:s3cret x@host",
  ])
  func malformedProxyIsNotQuoted(proxy: String) throws {
    let url = try WebServer().url()
    try client.home.write(".curlrc", "proxy = \"\(proxy)\"\n")
    for flags in [
      ["-v"], ["--report", "json"], ["--dry-run"], ["-w", "%{errormsg}"], ["--probe"],
    ] {
      let outcome = try client.fetch(flags, url)
      #expect(outcome.code != 0 || flags == ["--dry-run"], "\(outcome)")
      #expect(!(outcome.out + outcome.err).contains(/s3cret|4321/), "\(outcome)")
    }
  }

  @Test(
    arguments: [[], ["--probe"], ["--compare", "--runs", "1"], ["--watch", "1", "--runs", "1"]],
    ["text", "json", "csv", "junit", "prometheus"])
  func tokenInAQueryIsMasked(mode: [String], format: String) throws {
    let server = try WebServer(tls: .valid) {
      $0.path == "/"
        ? .redirect(to: "/b?sig=s3cret") : .text("ok", headers: ["Link: </c?key=s3cret>"])
    }
    let baseline =
      mode.first?.contains(/probe|compare/) == true
      ? ["--baseline", "udp://\(try DNSServer().endpoint)"] : []
    let outcome = try client.fetch(
      mode, baseline, "-L", "--report", format, "--report-header", "Link",
      server.url("/?page=2&token=s3cret"))
    #expect((outcome.out + outcome.err).contains("token=***"), "\(outcome)")
    #expect(!(outcome.out + outcome.err).contains("s3cret"), "\(outcome)")
    #expect(server.requests.first?.query["token"] == "s3cret")
  }

  @Test func adviceAndLookupsAreMaskedToo() throws {
    let server = try WebServer(tls: TLS(.wrongName))
    for arguments in [[server.url("/?token=s3cret")], ["--lookup", "http://me:s3cret/x@host"]] {
      let outcome = try client.fetch(arguments)
      #expect(outcome.code != 0 && outcome.mentions("***"), "\(outcome)")
      #expect(!(outcome.out + outcome.err).contains("s3cret"), "\(outcome)")
    }
  }
}
