import Lab
import Testing

/// A mistake is one line and curl's exit code, before any traffic.
@Suite(.sideBySide) struct UsageErrorTests {
  let resolver: MockResolver
  let server: WebServer
  let client: Client

  init() throws {
    resolver = try MockResolver()
    server = try WebServer(tls: .valid)
    client = try Client(resolver)
  }

  private func expectRefusal(
    _ arguments: [String], code: Int, naming culprit: String,
    sourceLocation: SourceLocation = #_sourceLocation
  ) throws {
    let outcome = try client.run("-sS", arguments)
    let first = outcome.errorLines.first ?? ""
    // A hint may follow on a line of its own.
    #expect(
      outcome.code == code && first.hasPrefix("ipcurl: (\(code)) ") && first.contains(culprit)
        && outcome.errorLines.count <= 2 && outcome.out == "", "\(outcome)",
      sourceLocation: sourceLocation)
    #expect(
      resolver.server.connections.isEmpty && server.connections.isEmpty,
      sourceLocation: sourceLocation)
  }

  @Test(arguments: [
    (["--no-such-flag"], "--no-such-flag"), (["-H"], "-H"), (["-m", "soon"], "soon"),
    (["--max-redirs", "many"], "many"), (["--ip", "not-an-address"], "not-an-address"),
    (["--client-subnet", "192.0.2.0/33"], "192.0.2.0/33"), (["--max-stale", "-1"], "--max-stale"),
    (["--resolver-timeout", "nan"], "--resolver-timeout"), (["--report", "yaml"], "yaml"),
  ])
  func badOption(options: [String], culprit: String) throws {
    try expectRefusal([server.url()] + options, code: 2, naming: culprit)
  }

  @Test func noURL() throws { try expectRefusal([], code: 2, naming: "URL") }

  @Test(arguments: [
    ("https://", 3, "URL"), ("https://a.lab.example:99999/", 3, "URL"),
    ("https://a b.lab.example/", 3, "URL"), ("nonsense://a.lab.example/", 1, "nonsense"),
  ])
  func badURL(url: String, code: Int, culprit: String) throws {
    try expectRefusal([url], code: code, naming: culprit)
  }

  @Test(arguments: [
    (["-d", "@absent"], 26), (["--data-binary", "@absent"], 26), (["--json", "@absent"], 26),
    (["-F", "file=@absent"], 26), (["-T", "absent"], 26), (["--cacert", "absent"], 77),
  ])
  func missingFile(options: [String], code: Int) throws {
    try expectRefusal(options + [server.url()], code: code, naming: "absent")
  }

  @Test func badResolveEntry() throws {
    let entry = "\(server.host):\(server.port):nowhere"
    try expectRefusal(["--resolve", entry, server.url()], code: 49, naming: "nowhere")
  }

  @Test(arguments: [
    ("nonesuch", "nonesuch"), ("json", "url"), ("hosts", "file"),
    ("udp://a.lab.example", "IP address"),
    ("udp://127.0.0.1:99999", "Port"), ("https://127.0.0.1:9/dns-query,colour=red", "colour"),
    ("https://dns.lab.example:9/dns-query,address=nowhere", "address="),
    ("emas,url=http://127.0.0.1:9", "account"),
    ("emas,url=http://127.0.0.1:9,account=1,api=3", "api"),
    ("emas,url=http://127.0.0.1:9,account=1,key=short", "key"),
    ("emas,url=http://127.0.0.1:9,account=1,secret=env:UNSET_SECRET", "UNSET_SECRET"),
    ("alidns,url=http://127.0.0.1:9,account=1,key-id=2", "secret"),
    ("tencent,url=http://127.0.0.1:9,account=1", "token"),
    ("tencent,url=http://127.0.0.1:9,account=1,key=12345678,cipher=rot13", "cipher"),
  ])
  func badResolverSpec(spec: String, culprit: String) throws {
    try expectRefusal(["--resolver", spec, server.url()], code: 2, naming: culprit)
  }
}
