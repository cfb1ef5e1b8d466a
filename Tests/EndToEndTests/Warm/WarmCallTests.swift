import Foundation
import Lab
import Testing

/// A warm call gives what `ipcurl` would, and nothing passes from one to the next but connections.
@Suite(.sideBySide) struct WarmCallTests {
  let resolver: MockResolver
  let server: WebServer
  var client: Client

  init() throws {
    resolver = try MockResolver()
    server = try WebServer(tls: .valid) { request in
      .text("ok", headers: ["Set-Cookie: id=1", "Strict-Transport-Security: max-age=99"])
    }
    client = try Client(resolver).warm
  }

  @Test func callsShareOneConnectionWhateverTheirRequests() throws {
    for flags in [
      [], ["-f", "--compressed", "-H", "A: b"], ["-L", "-u", "a:b", "-m", "9"], ["--refresh"],
    ] {
      #expect(try client.fetch(flags, server.url()).out == "ok")
    }
    #expect(try server.connections.count == 1 && client.workers.count == 1)
    #expect(resolver.zone.lookups.count == 2)
  }

  @Test func noCookieLoginOrHSTSHostPasses() throws {
    let plain = try WebServer()
    _ = try client.fetch(
      "-b", "", "--hsts", "", "--digest", "-u", "a:b", server.url(), server.url())
    _ = try client.fetch("-b", "", server.url())
    #expect(
      server.requests.map { $0["Cookie"] } == [nil, "id=1", nil] && server.connections.count == 1)
    #expect(server.requests.last?["Authorization"] == nil)
    #expect(try client.fetch("--hsts", "", plain.url(host: server.host)).out == "ok")
  }

  @Test mutating func directoryUmaskEnvironmentAndConfigAreEachCallsOwn() throws {
    for (name, mask) in [("one", "077"), ("two", "022")] {
      try client.home.write("\(name)/.curlrc", "header = \"Config: \(name)\"\n")
      client.environment["CURL_HOME"] = client.home[name]
      client.environment["WORD"] = name
      let outcome = try client.running(in: #"cd \#(name) && umask \#(mask) && exec "$@""#).fetch(
        "--variable", "%WORD", "--expand-data", "{{WORD}}", "-o", "page", server.url())
      #expect(outcome.code == 0, "\(outcome)")
    }
    let modes = try ["one", "two"].map {
      try FileManager.default.attributesOfItem(atPath: client.home["\($0)/page"])[.posixPermissions]
        as? Int
    }
    #expect(try modes == [0o600, 0o644] && client.workers.count == 1)
    #expect(
      server.requests.map { [$0["Config"], $0.body.text] } == [["one", "one"], ["two", "two"]])
  }

  @Test func trustFileOfAnotherDirectoryIsNotTakenForTheFirst() throws {
    let authorities = ["good": Certificate.authority, "other": .otherAuthority]
    for (name, authority) in authorities { try client.home.write("\(name)/ca.pem", authority.pem) }
    let codes = try ["good", "other", "good"].map { name in
      try client.running(in: #"cd \#(name) && exec "$@""#).run(
        "-s", "--cacert", "ca.pem", server.url()
      ).code
    }
    #expect(codes == [0, 60, 0] && server.requests.count == 2)
  }

  @Test(arguments: ["--cacert", "--trust", "--capath", "CURL_CA_BUNDLE"])
  mutating func changedTrustFileIsNoticed(way: String) throws {
    let name = "cas/" + Certificate.authority.hashedName
    if !way.hasPrefix("-") { client.environment[way] = name }
    let flags = way.hasPrefix("-") ? [way, way == "--capath" ? "cas" : name] : []
    let codes = try [Certificate.authority, .otherAuthority].map { authority in
      try client.home.write(name, authority.pem)
      return try client.run("-s", flags, server.url()).code
    }
    #expect(codes == [0, 60])
  }

  @Test(arguments: [["-k"], ["--trust", Certificate.authority.file]])
  func trustDecisionDoesNotPass(flags: [String]) throws {
    #expect(try [flags, []].map { try client.run("-s", $0, server.url()).code } == [0, 60])
  }

  @Test func pinIsCheckedOnAKeptConnection() throws {
    let wrong = ["--pinnedpubkey", "sha256//" + Data(count: 32).base64EncodedString()]
    #expect(try [[], wrong].map { try client.fetch($0, server.url()).code } == [0, 90])
  }

  @Test func clientCertificateDoesNotPass() throws {
    let guarded = try WebServer(tls: TLS(.valid, clientAuthority: .authority))
    let own = ["--cert", Certificate.client.file, "--key", Certificate.client.keyFile]
    let otherKey = own.dropLast() + [Certificate.valid.keyFile]
    let codes = try [own, own, [], Array(otherKey)].map { try client.fetch($0, guarded.url()).code }
    #expect(codes.map { $0 == 0 } == [true, true, false, false] && guarded.requests.count == 2)
  }

  @Test func proxySeesEachUserAgent() throws {
    let proxy = try Proxy()
    for name in ["one", "two"] { _ = try client.fetch("-x", proxy.url, "-A", name, server.url()) }
    #expect(proxy.requests.map { $0["User-Agent"] } == ["one", "two"])
  }

  @Test func proxyLoginDoesNotPass() throws {
    let proxy = try Proxy()
    for login in [["-U", "a:b"], ["-U", "a:b"], []] {
      _ = try client.fetch("-x", proxy.url, login, server.url())
    }
    #expect(proxy.requests.map { $0["Proxy-Authorization"] != nil } == [true, false])
  }

  @Test(arguments: [["--no-dns-cache"], []]) func changedAnswerIsNoticed(flags: [String]) throws {
    _ = try WebServer(tls: .valid, address: "127.0.0.2", port: server.port) { _ in .text("new") }
    #expect(try client.fetch(flags, server.url()).out == "ok")
    resolver.zone["*"] = ["127.0.0.2"]
    try client.plain.command("--lookup", "--refresh", server.host).check()
    #expect(try client.fetch(flags, server.url()).out == "new")
  }

  @Test(.isolated) func changedHostsFileAndNetworkAreNoticed() throws {
    let script = """
      ip link set lo up; umount /etc/hosts; echo 127.0.0.1 a.lab.example >hosts; mount --bind hosts /etc/hosts
      python3 -u -m http.server -b 0.0.0.0 -p HTTP/1.1 80 2>/dev/null | head -1 >ready & 
      until [ -s ready ]; do sleep 0.05; done
      call() { "$@" -so /dev/null -w '%{num_connects} %{remote_ip},' a.lab.example; }
      call "$@"; call "$@"; ip address add 192.0.2.1/32 dev lo; call "$@"
      echo 127.0.0.2 a.lab.example >hosts; call "$@"
      """
    var alone = client.running(in: script)
    alone.program =
      ["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc"] + alone.program
    #expect(try alone.run().out == "1 127.0.0.1,0 127.0.0.1,1 127.0.0.1,1 127.0.0.2,")
  }

  @Test func linkNamedCurlIsCurl() throws {
    try FileManager.default.createSymbolicLink(
      atPath: client.home["curl"], withDestinationPath: client.program[0])
    var linked = client
    linked.program = [client.home["curl"]]
    for _ in 1...2 { _ = try linked.fetch(server.url()) }
    #expect(
      server.connections.count == 1 && server.requests[1]["User-Agent"]?.hasPrefix("curl/") == true)
    #expect(try linked.run("-V").out.hasPrefix("curl "))
  }

  @Test(arguments: [
    ["-v"], ["--timing"], ["--budget", "total=20s"], ["--report", "json"], ["--ntlm", "-u", "a:b"],
    ["--anyauth", "-u", "a:b"], ["-u", "ada"], ["-w", "%{num_certs}"], ["-K", "-"],
    ["--local-port", "40000-60000"],
    ["-o", "/dev/tty"],
  ])
  func whatNeedsItsOwnProcessGetsOne(flags: [String]) throws {
    guard flags[0] != "--ntlm" || LoadedLibcurl.has("NTLM") else { return }
    let detached = client.running(in: #"exec setsid -w "$@""#)
    _ = try client.fetch(server.url())
    let outcomes = try [detached, detached.plain].map {
      try $0.fetch(flags, server.url(), input: .pipe(Data("\n")))
    }
    #expect(outcomes[0].code == outcomes[1].code && outcomes[0].out == outcomes[1].out)
    #expect(server.connections.count == 3)
  }

  /// `make test-warm` leaves out the suites of these modes, because no worker runs them.
  @Test(arguments: [
    ["--lookup"], ["--compare"], ["--probe"], ["--watch", "1"], ["--expect-status", "200"],
    ["--report-file", "report.json"], ["--serve-proxy", "0"], ["--exec", "curl"],
  ])
  func callerBecomesIpcurlForAMode(flags: [String]) throws {
    resolver.fault = .stall
    let url = flags[0] == "--serve-proxy" ? [] : [server.url()]
    let call = try client.command("--resolver-timeout", 25, flags, url).start()
    let path = "/proc/\(call.id)/exe"
    // Under --exec, ipcurl in turn becomes the command, too soon to be seen.
    let program = flags[0] == "--exec" ? "/curl" : "/ipcurl"
    #expect(
      eventually {
        (try? FileManager.default.destinationOfSymbolicLink(atPath: path))?.hasSuffix(program)
          == true
      })
    kill(-call.id, SIGKILL)
    #expect(try call.wait().code == -Int(SIGKILL))
  }

  @Test(arguments: [
    #"-d @/dev/fd/7 7<body"#, #"-d @/proc/self/fd/7 7<body"#, #"-K config 7<body"#,
    "-d @link 7<body",
  ])
  func inheritedDescriptorIsTheCallers(flags: String) throws {
    try client.home.write("body", "from seven")
    try FileManager.default.createSymbolicLink(
      atPath: client.home["link"], withDestinationPath: "/dev/fd/7")
    try client.home.write("config", "data = @/dev/fd/7\n")
    #expect(try client.running(in: #"exec "$@" "# + flags).fetch(server.url()).code == 0)
    #expect(server.requests.map(\.body.text) == ["from seven"])
  }

  @Test func standardInputIsNotUsedUpByAWorkerThatDeclines() throws {
    let outcome = try client.fetch(
      "-H", "@-", "--timing", server.url(), input: .pipe(Data("A: b\n")))
    #expect(outcome.code == 0 && server.requests.map { $0["A"] } == ["b"])
  }

  @Test func pipelineOfTwoCallsDoesNotWaitForItself() throws {
    let large = try WebServer { _ in Reply(body: Data(count: 20 << 20)) }
    let sink = try WebServer(records: false) { .text("\($0.bodySize)") }
    let outcome = try client.running(in: #""$@" \#(large.url()) | "$@" -T - \#(sink.url())"#)
      .fetch()
    #expect(try outcome.out == "\(20 << 20)" && client.workers.count == 2)
  }
}
