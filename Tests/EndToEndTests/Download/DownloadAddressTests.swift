import Foundation
import Lab
import Testing

/// How a download uses a host's addresses, and gets round their faults.
@Suite(.sideBySide) struct DownloadAddressTests {
  let client: Client

  init() throws { client = try Client() }

  @Test(arguments: [0, 1, 1 << 20]) func quickFileTakesOneOrdinaryGET(size: Int) throws {
    let server = try WebServer { _ in Reply(headers: [#"ETag: "a""#], body: Data(count: size)) }
    let outcome = try client.fetch("--download", server.url("/file"))
    #expect(
      outcome.code == 0 && outcome.err == "" && client.hasOnly(Data(count: size)), "\(outcome)")
    #expect(server.requests.map { $0["Range"] } == [nil])
  }

  @Test func slowFileComesFromEveryAddress() throws {
    let edges = try Edges(
      Array(repeating: Edge(rate: slowRate), count: 4), size: 2 << 20, tls: .valid)
    let outcome = try client.download(
      edges, "--report", "json", "-w", "%{http_code} %{size_download} %header{content-length}")
    #expect(
      outcome.out == "200 \(edges.size) \(edges.size)" && client.hasOnly(edges.body()), "\(outcome)"
    )
    let sources = try outcome.report()["sources"].array
    #expect(
      sources.count == 4
        && sources.allSatisfy { $0["speed_download"].number != nil && $0["error"] == .null }
    )
    #expect(sources.compactMap { $0["bytes"].number }.reduce(0, +) == Double(edges.size))
    #expect(edges.sent.reduce(0, +) <= edges.size * 5 / 4)
    #expect(edges.servers.allSatisfy { $0.connections.first?.serverName == edges.servers[0].host })
  }

  @Test(arguments: [1, 2]) func splitLimitsTheConnections(limit: Int) throws {
    let edges = try Edges([Edge(rate: slowRate * 3 / 2, limitsEachConnection: true)])
    #expect(try client.download(edges, "--split", limit).code == 0 && client.hasOnly(edges.body()))
    // The server notices only at its next write that a connection has been dropped.
    #expect(limit == 1 ? edges.requests.count == 1 : (2...3).contains(edges.mostOpen[0]))
  }

  @Test func quickAddressTakesOverFromOneThatTrickles() throws {
    let edges = try Edges([Edge(rate: 2048), Edge()])
    #expect(try client.download(edges).code == 0 && client.hasOnly(edges.body()))
  }

  @Test(
    arguments: [
      Edge.Fault.dying(after: 300_000), .cutting(after: 1), .status(503), .stalling(after: 9),
    ], [true, false])
  func anotherAddressGoesOn(fault: Edge.Fault, toFile: Bool) throws {
    let edges = try Edges([Edge(fault: fault), Edge()])
    let outcome = try client.download(edges, toFile ? [] : ["-o", "-"])
    #expect(outcome.code == 0, "\(outcome.err)")
    #expect(toFile ? client.hasOnly(edges.body()) : outcome.output == edges.body())
    #expect((edges.servers[1].requests[0]["Range"] == nil) == (fault == .status(503)))
  }

  @Test(arguments: [
    Edge(version: 1), Edge(validator: .none), Edge(fault: .ignoringRange), Edge(fault: .wrongRange),
    Edge(fault: .status(429)), Edge(fault: .status(403)), Edge(fault: .overrunning),
  ])
  func furtherAddressThatCannotHelpIsNotUsed(second: Edge) throws {
    let edges = try Edges([Edge(rate: slowRate * 3 / 2), second])
    let outcome = try client.download(edges, "--report", "json")
    #expect(outcome.code == 0 && client.hasOnly(edges.body()), "\(outcome)")
    #expect(edges.servers[1].requests.count <= 2)
    let source = try outcome.report()["sources"].array.first { $0["address"] == "127.0.0.2" }
    #expect(source?["error"].string != nil)
  }

  @Test(arguments: [
    Edge(rate: slowRate * 3 / 2, fault: .oneConnection),
    Edge(rate: slowRate * 3 / 2, fault: .ignoringRange),
    Edge(rate: slowRate * 3 / 2, validator: .weakTag), Edge(fault: .cutting(after: 100_000)),
    Edge(rate: slowRate * 3 / 2, fault: .shortRanges(50_000)), Edge(statesSize: false),
  ])
  func singleAwkwardAddressStillFinishes(edge: Edge) throws {
    let edges = try Edges([edge])
    let outcome = try client.download(edges)
    #expect(outcome.code == 0 && client.hasOnly(edges.body()), "\(outcome)")
  }

  @Test(arguments: [FileServer.Validator.tag, .weakTag, .date, .none])
  func whatCannotBeJoinedIsFetchedWhole(validator: FileServer.Validator) throws {
    let edges = try Edges([
      Edge(validator: validator, fault: .dying(after: 300_000)),
      Edge(version: 1, validator: validator),
    ])
    let outcome = try client.download(edges)
    #expect(outcome.code == 0 && client.hasOnly(edges.body(1)), "\(outcome)")
  }

  @Test(.tags(.lengthy)) func trickleIsLeftForAnAddressWithAnotherTag() throws {
    let edges = try Edges([Edge(rate: 2048), Edge(version: 1)])
    #expect(try client.download(edges).code == 0 && client.hasOnly(edges.body(1)))
  }

  @Test func loginPageIsNotTakenForAFileWithoutValidators() throws {
    let edges = try Edges([Edge(validator: .none, fault: .cutting(after: 1000))])
    edges.gate.value = { _ in
      edges.sent == [0] ? nil : .text("Log in", headers: ["Content-Type: text/html"])
    }
    #expect(try client.download(edges).code == 33 && client.savedFiles == [])
  }

  @Test(arguments: [["--download"], ["--retry", "1", "--retry-delay", "0.01"]])
  func rangeWithoutATotalIsNotTakenForTheRest(flags: [String]) throws {
    let server = try WebServer { request in
      request["Range"] == nil
        ? .raw("HTTP/1.1 200 OK\r\nETag: \"a\"\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n")
        : .text("cd", status: 206, headers: [#"ETag: "a""#, "Content-Range: bytes 2-3/*"])
    }
    let outcome = try client.fetch(flags, "-o", "-", server.url())
    #expect(outcome.code == 18 && outcome.out == "ab", "\(outcome)")
  }

  @Test func pipeNeverGetsASecondVersion() throws {
    let edges = try Edges([Edge(fault: .dying(after: 300_000)), Edge(version: 1)])
    let outcome = try client.download(edges, "-o", "-")
    #expect(outcome.code == 18 && edges.body().starts(with: outcome.output), "\(outcome.err)")
  }

  @Test(arguments: [0, 1]) func digestPicksItsVersionOfTwo(version: Int) throws {
    let edges = try Edges([Edge(rate: slowRate * 3 / 2), Edge(version: 1)])
    let outcome = try client.download(edges, "--expect-sha256", edges.digest(version))
    #expect(outcome.code == 0 && client.hasOnly(edges.body(version)), "\(outcome)")
  }

  @Test func digestJoinsAddressesWhoseTagsDiffer() throws {
    let edges = try Edges([Edge(fault: .dying(after: 300_000)), Edge(validator: .date)])
    #expect(try client.download(edges, "--expect-sha256", edges.digest()).code == 0)
    #expect(client.hasOnly(edges.body()) && edges.sent.reduce(0, +) == edges.size)
  }

  @Test(arguments: [([], 5), (["--retry", "0"], 1), (["--retry", "2"], 3)])
  func givesUpAfterTriesThatGainNothing(flags: [String], tries: Int) throws {
    let edges = try Edges([Edge(fault: .status(503))])
    let outcome = try client.download(edges, "--retry-delay", "0.01", flags)
    #expect(
      outcome.code == 22 && edges.requests.count == tries && client.savedFiles == [], "\(outcome)")
  }

  @Test func addressWithAWrongCertificateGetsNoRequest() throws {
    let edges = try Edges([Edge(rate: slowRate * 3 / 2)], tls: .valid)
    let stranger = try WebServer(
      tls: TLS(.wrongName), address: "127.0.0.2", port: edges.servers[0].port)
    edges.resolver.zone["*"] = ["127.0.0.1", "127.0.0.2"]
    #expect(try client.download(edges).code == 0 && client.hasOnly(edges.body()))
    #expect(!stranger.connections.isEmpty && stranger.received.isEmpty)
  }

  @Test func rangesGoToTheFinalURLWithoutTheFirstHostsLogin() throws {
    let edges = try Edges([Edge(rate: slowRate), Edge(rate: slowRate)])
    let front = try WebServer { _ in .redirect(to: edges.url()) }
    let outcome = try client.fetch(
      "--resolver", edges.resolver.spec, "--download", "-u", "me:secret", "-H", "Cookie: a=1", "-H",
      "X-Own: 1", front.url("/file"))
    #expect(outcome.code == 0 && client.hasOnly(edges.body()), "\(outcome)")
    #expect(front.requests.count == 1 && edges.requests.count > 1)
    #expect(
      edges.requests.allSatisfy {
        $0["Authorization"] == nil && $0["Cookie"] == nil && $0["X-Own"] == "1"
      })
  }

  @Test(arguments: [Reply(status: 403), .text("Please log in")])
  func expiredLinkIsFollowedAgainAndTheBytesAreKept(refusal: Reply) throws {
    let edges = try Edges([Edge(fault: .cutting(after: 400_000))])
    let (issued, used) = (Locked(0), Locked<Set<String>>([]))
    let front = try WebServer { _ in
      issued.update { $0 += 1 }
      return .redirect(to: edges.url("/file?signature=\(issued.value)"))
    }
    edges.gate.value = { request in
      used.update { $0.insert(request.target).inserted } ? nil : refusal
    }
    let outcome = try client.fetch("--download", front.url("/file"))
    #expect(outcome.code == 0 && client.hasOnly(edges.body()), "\(outcome)")
    #expect(edges.sent == [edges.size])
  }

  @Test func limitsCoverTheWholeFile() throws {
    let edges = try Edges(Array(repeating: Edge(rate: 160 << 10), count: 4))
    #expect(try client.download(edges, "--max-filesize", "500K").code == 63)
    #expect(try client.download(edges, "-m", "0.8", "--remove-on-error").code == 28)
    let outcome = try client.download(edges, "--limit-rate", "320K")
    #expect(outcome.seconds > 3.1 && client.hasOnly(edges.body()), "\(outcome)")
  }
}
