import Foundation
import Lab
import Testing

/// A probe of a name without a scheme.
@Suite(.sideBySide, .isolated) struct BareNameTests {
  let name = Lab.uniqueName()
  let site = Lab.uniqueAddress()
  let plain: WebServer
  let honest: MockResolver

  init() throws {
    plain = try WebServer(address: site, port: 80)
    honest = try MockResolver(zone: Zone([name: [site]]), name: "honest")
  }

  func probe(_ arguments: String...) throws -> Outcome {
    try Client(honest).fetch("--probe", "--baseline", "none", "--report", "json", arguments, name)
  }

  @Test func certificatesDecideAgainstAMajorityOfLiars() throws {
    let stranger = Lab.uniqueAddress()
    _ = try WebServer(tls: .valid, address: site, port: 443)
    _ = try WebServer(address: stranger, port: 80) { _ in .text("advertisement") }
    try FaultyAddress(.wrongCertificate, address: stranger, port: 443)
    try Lab.systemDNS()[name] = [stranger]
    let liar = try MockResolver(zone: Zone([name: [stranger]]), name: "liar")
    let outcome = try Client(liar, honest).fetch("--probe", "--report", "json", name)
    let report = try outcome.report()
    #expect(
      outcome.code == 110 && report["url"] == "https://\(name)/" && report["verified"] == true)
    #expect(report["suspects"] == ["liar", "system"])
  }

  @Test func siteWithoutHTTPSIsProbedByHTTP() throws {
    let outcome = try probe()
    let report = try outcome.report()
    #expect(outcome.code == 0 && report["url"] == "http://\(name)/" && report["verified"] == false)
    #expect(outcome.out.contains("checks no certificate"))
  }

  @Test func redirectToHTTPSThatIsDownFails() throws {
    let other = Lab.uniqueAddress()
    honest.zone[name] = [other]
    _ = try WebServer(address: other, port: 80) { [name] _ in .redirect(301, to: "https://\(name)/")
    }
    let outcome = try probe()
    #expect(try outcome.code == 110 && outcome.report()["url"] == "https://\(name)/", "\(outcome)")
  }

  @Test func watchTriesHTTPSAgainInEachRound() throws {
    let other = Lab.uniqueAddress()
    honest.zone[name] = [other]
    _ = try WebServer(address: other, port: 80) { _ in
      _ = try? FaultyAddress(.wrongCertificate, address: other, port: 443)
      return .text("ok")
    }
    let rounds = try probe("--watch", "0", "--runs", "2").documents()
    #expect(rounds.map { $0["verdict"] } == ["ok", "down"])
  }

  @Test func badCertificateIsNotHiddenByHTTP() throws {
    _ = try WebServer(tls: TLS(.expired), address: site, port: 443)
    #expect(try probe().code == 110)
    #expect(plain.connections.isEmpty)
  }

  @Test(arguments: [
    ["--resolve", "*:80:ADDRESS"], ["--connect-to", ":80:ADDRESS:80"], ["--proto-default", "http"],
  ])
  func flagThatIsAboutHTTPIsObeyed(flags: [String]) throws {
    let secure = try WebServer(tls: .valid, address: site, port: 443)
    #expect(try probe(flags[0], flags[1].replacing("ADDRESS", with: site)).code == 0)
    #expect(secure.connections.isEmpty && plain.requests.count == 1)
  }
}
