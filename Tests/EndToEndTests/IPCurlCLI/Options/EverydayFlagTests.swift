import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct EverydayFlagTests {
  static let head = "HTTP/1.1 200 Lab\r\nX-Lab: yes\r\nContent-Length: 2\r\n\r\n"

  let resolver: MockResolver
  let client: Client
  let server: WebServer

  init() throws {
    resolver = try MockResolver()
    client = try Client(resolver)
    server = try WebServer { request in
      switch request.path {
      case "/missing": .text("gone", status: 404)
      case "/moved": .redirect(to: "/")
      case "/stall": .stall
      case "/empty": .hangUp
      case "/cut": .raw("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf")
      default: .text("ok", headers: ["X-Lab: yes"])
      }
    }
  }

  @Test func requestCarriesWhatWasAsked() throws {
    _ = try client.run(
      "-XPATCH", "-A", "agent/1", "-e", "https://from.example/", "-u", "ada:secret", "-H",
      "X-One: 1",
      "-H", "Accept:", "-H", "X-Empty;", server.url("/a?b=c#d"))
    let request = try #require(server.requests.first)
    #expect(request.head.text.hasPrefix("PATCH /a?b=c HTTP/1.1\r\n"))
    #expect(
      request.headers.map { "\($0.name): \($0.value)" }.sorted() == [
        "Authorization: Basic YWRhOnNlY3JldA==", "Host: \(server.host):\(server.port)",
        "Referer: https://from.example/", "User-Agent: agent/1", "X-Empty: ", "X-One: 1",
      ])
  }

  @Test func headAndIncludePrintTheHeaders() throws {
    #expect(try client.fetch("-I", server.url()).out == Self.head)
    #expect(try client.fetch("-i", server.url()).out == Self.head + "ok")
    #expect(server.requests.map(\.method) == ["HEAD", "GET"])
  }

  @Test func outputsGoToTheirFiles() throws {
    #expect(try client.fetch("-D", "head", "-o", "body", server.url()).out == "")
    #expect(try client.fetch("-O", server.url("/dir/name.txt")).out == "")
    #expect(
      try ["head", "body", "name.txt"].map { try client.home.read($0).text } == [
        Self.head, "ok", "ok",
      ])
  }

  @Test func shortFlagsCombineAndMayFollowTheURL() throws {
    let outcome = try client.run(server.url("/moved"), "-fsSLo", "page", "-w%{http_code}")
    #expect(outcome.out == "200" && outcome.err == "", "\(outcome)")
    #expect(try client.home.read("page").text == "ok")
  }

  @Test func noPrefixTurnsAFlagOff() throws {
    #expect(try client.fetch("-L", "--no-location", server.url("/moved")).out == "moved")
  }

  @Test(arguments: [
    ([], 0, "gone"), (["-f"], 22, ""), (["--fail-with-body"], 22, "gone"),
  ])
  func errorStatusFailsOnlyWhenAsked(options: [String], code: Int, body: String) throws {
    let outcome = try client.fetch(options, server.url("/missing"))
    #expect(outcome.code == code && outcome.out == body, "\(outcome)")
    #expect(outcome.mentions("404") == (code != 0))
  }

  @Test func silentHidesErrorsUnlessShown() throws {
    #expect(try client.run("-sf", server.url("/missing")).err == "")
    #expect(try client.run("-sSf", server.url("/missing")).err.hasPrefix("ipcurl: (22) "))
  }

  @Test(arguments: [("/empty", 52), ("/cut", 18)])
  func brokenReplyHasCurlsCode(path: String, code: Int) throws {
    let outcome = try client.fetch("-w", "%{stderr}%{exitcode}", server.url(path))
    #expect(outcome.code == code && outcome.err.hasSuffix("\(code)"), "\(outcome)")
  }

  @Test func unwritableOutputHasCurlsCode() throws {
    #expect(try client.fetch("-o", "no/such/directory", server.url()).code == 23)
  }

  @Test func maxTimeEndsAStalledReply() throws {
    #expect(try client.fetch("-m", "0.3", server.url("/stall")).code == 28)
  }

  @Test(arguments: ["-m", "--connect-timeout"])
  func timeLimitsCoverTheLookup(flag: String) throws {
    resolver.fault = .stall
    let outcome = try client.fetch(
      flag, "0.3", "--resolver-timeout", 60, "--no-fallback", server.url())
    #expect(outcome.code == 28, "\(outcome)")
  }

  @Test(arguments: [FaultyAddress.Fault.silent, .stallingInTLS])
  func connectTimeoutEndsAStalledHandshake(fault: FaultyAddress.Fault) throws {
    let faulty = try FaultyAddress(fault, port: server.port)
    let outcome = try client.fetch(
      "--connect-timeout", "0.3", "--ip", faulty.address, "https://\(server.host):\(server.port)/")
    #expect(outcome.code == 28, "\(outcome)")
  }

  @Test func everyTimeIncludesTheLookup() throws {
    // A lower bound that the resolver enforces, so a busy machine cannot break it.
    resolver.zone.delay(by: 0.15)
    let names = ["namelookup", "connect", "appconnect", "pretransfer", "starttransfer", "total"]
    let outcome = try client.fetch(
      "-o", "page", "-w", names.map { "%{time_\($0)} " }.joined(), WebServer(tls: .valid).url())
    let times = outcome.out.split(separator: " ").compactMap { Double($0) }
    #expect(times.count == names.count && times == times.sorted(), "\(outcome)")
    #expect(times.allSatisfy { $0 >= 0.15 })
  }

  @Test func versionNamesItselfAndLibcurl() throws {
    let outcome = try client.run("-V")
    #expect(
      outcome.code == 0 && outcome.out.hasPrefix("ipcurl ") && outcome.out.contains("libcurl/"))
  }

  @Test func helpNamesTheDefaultResolvers() throws {
    let outcome = try client.run("-h")
    #expect(outcome.code == 0)
    for word in ["--resolver", "alidns", "cloudflare", "dnspod", "google"] {
      #expect(outcome.out.contains(word))
    }
  }

  @Test func dryRunTouchesNoNetworkAndNoFile() throws {
    let outcome = try client.run(
      "--dry-run", "-o", "page", "-c", "jar", "-D", "head", "-u", "ada:hunter2", "-H",
      "Authorization: Bearer hunter3", "-d", "a=1", server.url())
    #expect(outcome.code == 0 && outcome.out.contains("POST") && outcome.out.contains(server.host))
    #expect(!(outcome.out + outcome.err).contains("hunter"))
    #expect(resolver.server.connections.isEmpty && server.connections.isEmpty)
    #expect(try FileManager.default.contentsOfDirectory(atPath: client.home.path) == [])
  }

  @Test(arguments: [nil, ""])
  func defaultChainIsInOrder(variable: String?) throws {
    var client = try Client()
    client.environment["IPCURL_RESOLVER"] = variable
    let text = try client.run("--dry-run", server.url()).out
    let positions = ["alidns", "cloudflare", "dnspod", "google"].compactMap {
      text.firstRange(of: $0)?.lowerBound
    }
    #expect(positions.count == 4 && positions == positions.sorted(), "\(text)")
  }

  @Test func optionOutranksEnvironmentWhichOutranksConfig() throws {
    var client = try Client()
    func chain(_ options: String...) throws -> [String] {
      let text = try client.run("--dry-run", options, server.url()).out
      return ["from-config", "from-variable", "from-option"].filter(text.contains)
    }
    try client.home.write(
      ".config/ipcurl/config", "resolver = udp://127.0.0.1:9,name=from-config\n")
    #expect(try chain() == ["from-config"])
    client.environment["IPCURL_RESOLVER"] = "udp://127.0.0.1:9,name=from-variable"
    #expect(try chain() == ["from-variable"])
    #expect(try chain("--resolver", "udp://127.0.0.1:9,name=from-option") == ["from-option"])
  }
}
