import Foundation
import Lab
import Testing

/// Every HTTPDNS service, against a mock that checks signatures and decrypts.
@Suite(.sideBySide) struct ServiceTests {
  struct Variant: CustomTestStringConvertible, Sendable {
    let testDescription: String
    let service: any Service
    /// The values in its spec that nothing may show.
    let secrets: [String]

    init(_ name: String, _ service: any Service, secrets: String...) {
      (testDescription, self.service, self.secrets) = (name, service, secrets)
    }
  }

  static let open = [
    Variant("RFC 8484", .doh), Variant("Google JSON", .json(.google)),
    Variant("Cloudflare JSON", .json(.cloudflare)), Variant("Alibaba JSON", .json(.alibaba)),
    Variant("EMAS 1", .emas(api: 1, signed: false)), Variant("EMAS 2", .emas(signed: false)),
  ]
  static let signed = [
    Variant("alidns", .alidns, secrets: AliDNSService.secret),
    Variant("EMAS 1 signed", .emas(api: 1), secrets: EMASService.secret),
    Variant("EMAS 2 signed", .emas(), secrets: EMASService.secret),
    Variant("EMAS 2 CBC", .emas(cipher: .cbc), secrets: EMASService.secret, EMASService.key),
    Variant("EMAS 2 GCM", .emas(cipher: .gcm), secrets: EMASService.secret, EMASService.key),
  ]
  static let withSecrets =
    signed
    + TencentService.Mode.allCases.map {
      Variant("Tencent \($0)", .tencent($0), secrets: $0.secret)
    }
  static let all = open + withSecrets

  let server: WebServer

  init() throws { server = try WebServer() }

  @Test(arguments: all) func resolvesBothFamiliesAndFetches(variant: Variant) throws {
    let addresses = ["127.0.0.1", "127.0.0.2", "::1"]
    let resolver = try MockResolver(variant.service, zone: Zone([server.host: addresses], ttl: 77))
    let client = try Client(resolver)
    let answer = try client.run("--lookup", "--report", "json", server.host).report()["answers"][0]
    #expect(answer["addresses"].strings.sorted() == addresses, "\(answer)")
    #expect([76, 77].contains(answer["ttl"]))
    #expect(try client.source("--refresh", "--no-fallback", server.url()) == "httpdns")
  }

  @Test(arguments: all) func unknownNameFails(variant: Variant) throws {
    let resolver = try MockResolver(variant.service, zone: Zone([:]))
    let outcome = try Client(resolver).fetch("--no-fallback", server.url())
    #expect(outcome.code == 6 && outcome.mentions(server.host), "\(outcome)")
    #expect(resolver.zone.wasAsked(about: server.host))
  }

  @Test(arguments: all) func clientSubnetIsPassedOn(variant: Variant) throws {
    let resolver = try MockResolver(variant.service)
    #expect(
      try Client(resolver).source("--client-subnet", "192.0.2.0/24", server.url()) == "httpdns")
    let takesPrefix = !(variant.service is EMASService || variant.service is TencentService)
    #expect(
      Set(resolver.zone.queries.map(\.subnet)) == [takesPrefix ? "192.0.2.0/24" : "192.0.2.0"])
  }

  @Test(arguments: [
    ("192.0.2.9/24", "192.0.2.0/24"), ("2001:db8:0:1ff::1/56", "2001:db8:0:100::/56"),
  ])
  func clientSubnetLosesItsHostBits(given: String, sent: String) throws {
    let dns = try DNSServer()
    _ = try Client(resolvers: ["udp://\(dns.endpoint)"]).fetch(
      "--client-subnet", given, server.url())
    #expect(Set(dns.zone.queries.map(\.subnet)) == [sent])
  }

  @Test(arguments: open.prefix(4)) func aliasIsFollowed(variant: Variant) throws {
    let resolver = try MockResolver(variant.service, zone: Zone(["edge.example": ["127.0.0.1"]]))
    resolver.zone.alias(server.host, to: "edge.example")
    #expect(try Client(resolver).source(server.url()) == "httpdns")
  }

  @Test func dohIsAskedByGetAndAgeShortensTheTTL() throws {
    let resolver = try MockResolver(DoHService(headers: ["Age: 250"]))
    let report = try Client(resolver).run("--lookup", "--report", "json", server.host).report()
    #expect([349, 350].contains(report["answers"][0]["ttl"]))
    #expect(resolver.requests.map(\.method) == ["GET", "GET"])
    #expect(resolver.requests.allSatisfy { $0["Accept"] == "application/dns-message" })
  }

  @Test(arguments: ["alidns", "cloudflare", "dnspod", "google"])
  func presetSpeaksRFC8484(name: String) throws {
    let origin = try MockResolver().server.url("", host: "dns.lab.example")
    let spec = "\(name),url=\(origin),address=127.0.0.1,cacert=\(Certificate.authority.file)"
    let outcome = try Client(resolvers: [spec]).fetch("-w", " %{dns_resolver}", server.url())
    #expect(outcome.out == "ok \(name)", "\(outcome)")
  }

  @Test(arguments: withSecrets) func wrongSecretIsReportedAndNotShown(variant: Variant) throws {
    let resolver = try MockResolver(variant.service, name: "vendor")
    let wrong = String(variant.secrets[0].reversed())
    let client = try Client(resolvers: [resolver.spec.replacing(variant.secrets[0], with: wrong)])
    let outcome = try client.fetch("--no-fallback", server.url())
    #expect(outcome.code == 6 && outcome.mentions("vendor"), "\(outcome)")
    #expect(outcome.mentions("credential", "signature", "secret", "token", "key"), "\(outcome)")
    #expect(!outcome.mentions(wrong))
  }

  @Test(arguments: withSecrets) func noSecretOrSignatureIsShownOrStored(variant: Variant) throws {
    let resolver = try MockResolver(variant.service)
    let client = try Client(resolver)
    var outcomes = try [
      ["-v", "--report", "json", "--timing"], ["--trace-ascii", "trace"], ["--dry-run"],
      ["-w", "%{json}"],
    ].map { try client.fetch("--refresh", $0, server.url()) }
    outcomes.append(try client.run("-v", "--refresh", "--lookup", server.host))
    #expect(outcomes.allSatisfy { $0.code == 0 }, "\(outcomes)")
    resolver.fault = Reply(status: 500)
    outcomes.append(try client.fetch("-v", "--no-fallback", server.url(host: Lab.uniqueName())))

    let files = try client.home.files().map { try $0 + client.home.read($0).text }
    let shown = (outcomes.map { $0.out + $0.err } + files).joined()
    let signatures = resolver.requests.compactMap { $0.query["s"] ?? $0.query["key"] }
    for secret in variant.secrets + signatures { #expect(!shown.contains(secret)) }
  }

  @Test(arguments: ["env:VENDOR_SECRET", "file:plain", "file:windows"])
  func secretComesFromTheEnvironmentOrAFile(reference: String) throws {
    let spec = try MockResolver(.emas()).spec.replacing(EMASService.secret, with: reference)
    var client = try Client(resolvers: [spec])
    client.environment["VENDOR_SECRET"] = EMASService.secret
    try client.home.write("plain", EMASService.secret + "\n")
    try client.home.write("windows", "\u{feff}" + EMASService.secret + "\r\n")
    #expect(try client.source(server.url()) == "httpdns")
  }

  @Test(arguments: signed, [7200.0, -200_000])
  func wrongClockIsCorrectedByTheServersDate(variant: Variant, offset: TimeInterval) throws {
    let resolver = try MockResolver(variant.service, clockOffset: offset)
    #expect(try Client(resolver).source("-4", server.url()) == "httpdns")
  }

  @Test func refusedSignatureIsRetriedOnlyOnce() throws {
    let refusal = Reply.text(
      #"{"code":"SignatureExpired"}"#, status: 403, headers: ["Date: Fri, 01 Jan 2100 00:00:00 GMT"]
    )
    let resolver = try MockResolver(.emas(), fault: refusal)
    #expect(try Client(resolver).fetch("--no-fallback", server.url()).code == 6)
    #expect(resolver.requests.count == 2)
  }

  @Test func encryptedNamesAreNotOnTheWire() throws {
    for service in [.emas(cipher: .cbc), .emas(cipher: .gcm), .tencent(.aes), .tencent(.des)]
      as [any Service]
    {
      let resolver = try MockResolver(service)
      #expect(try Client(resolver).source(server.url()) == "httpdns")
      #expect(!resolver.server.received.text.contains(server.host))
    }
  }

  @Test func replyThatDoesNotDecryptIsRefused() throws {
    let forged = #"{"code":"success","mode":2,"data":"\#(Data(count: 60).base64EncodedString())"}"#
    let resolver = try MockResolver(.emas(cipher: .gcm), fault: .text(forged))
    #expect(try Client(resolver).fetch("--no-fallback", server.url()).code == 6)
  }

  @Test(.isolated) func emasSchedulesOnceAndResolvesWhereItIsSent() throws {
    let tls = TLS(try Certificate(EMASService.certificateName))
    let worker = try MockResolver(.emas(), tls: tls, address: "127.0.0.81")
    let scheduler = try MockResolver(
      .emas(schedule: [("127.0.0.81", worker.server.port)]), tls: tls, address: "127.0.0.80",
      port: 443)
    let client = try Client(resolvers: [
      "emas,account=\(EMASService.account),secret=\(EMASService.secret),api=2,region=sg,"
        + "address=127.0.0.80,cacert=\(Certificate.authority.file)"
    ])
    // No run waits for the list, so it has to arrive before the first one ends.
    scheduler.zone.delay(by: 0.1)
    let last = Lab.uniqueName()
    for host in [server.host, last] {
      #expect(try client.source(server.url(host: host)) == "httpdns")
    }
    let calls = scheduler.requests.filter { $0.path == "/\(EMASService.account)/ss" }
    #expect(calls.map { $0.query["region"] } == ["sg"])
    #expect(worker.zone.wasAsked(about: last))
  }

  @Test func hostsFileGivesAddressesAndPassesOnTheRest() throws {
    let client = try Client(resolvers: ["hosts,file=hosts,name=file", MockResolver().spec])
    try client.home.write(
      "hosts", "# comment\n\n127.0.0.1\tother.example \(server.host.uppercased()) # note\n")
    #expect(try client.fetch("-w", " %{dns_resolver}", server.url()).out == "ok file")
    #expect(
      try client.fetch("-w", " %{dns_resolver}", server.url(host: "unlisted.example")).out
        == "ok mock")
  }

  @Test func nothingOfTheRequestReachesTheResolver() throws {
    let resolver = try MockResolver()
    let outcome = try Client(resolver).fetch(
      "-H", "X-Private: hunter2", "-b", "id=hunter2", "-u", "ada:hunter2", "-e", "hunter2", "-d",
      "hunter2", "--pinnedpubkey", Certificate.valid.pin, WebServer(tls: .valid).url())
    #expect(outcome.out == "ok", "\(outcome)")
    #expect(!resolver.server.received.text.contains("hunter2"))
    #expect(resolver.requests.allSatisfy { $0["Authorization"] == nil })
  }
}
