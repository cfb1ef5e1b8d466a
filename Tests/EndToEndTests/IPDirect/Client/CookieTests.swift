import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct CookieTests {
  let client: Client
  /// Sets the cookie `id=1` on `/set`, and answers any other path with the cookies it got.
  let server: WebServer

  init() throws {
    client = try Client()
    server = try WebServer(tls: .valid) { request in
      switch request.path {
      case "/set": .redirect(to: request.query["to"] ?? "/", headers: ["Set-Cookie: id=1"])
      case "/delete": .redirect(to: "/", headers: ["Set-Cookie: id=; Max-Age=0"])
      default: .text(request["Cookie"] ?? "none")
      }
    }
  }

  @Test func jarIsInCurlsFormatAndKeyedByName() throws {
    _ = try client.fetch("-c", "jar", server.url("/set"))
    let jar = try client.home.read("jar").text
    #expect(jar.hasPrefix("# Netscape HTTP Cookie File"))
    #expect(jar.contains("\(server.host)\tFALSE\t/\tFALSE\t0\tid\t1\n"))
    #expect(try client.fetch("-b", "jar", server.url()).out == "id=1")
  }

  @Test func jarGoesToStandardOutput() throws {
    #expect(try client.fetch("-c", "-", server.url("/set")).out.hasSuffix("\tid\t1\n"))
  }

  @Test func twoNamesOnOneAddressShareNothing() throws {
    let other = server.url(host: Lab.uniqueName())
    #expect(try client.fetch("-L", "-c", "jar", server.url("/set?to=\(other)")).out == "none")
    #expect(try client.fetch("-b", "jar", other).out == "none")
    #expect(try client.fetch("-b", "jar", server.url()).out == "id=1")
  }

  @Test func cookieFollowsARedirectOnlyWithTheEngineOn() throws {
    #expect(try client.fetch("-L", "-b", "", server.url("/set")).out == "id=1")
    #expect(try client.fetch("-L", server.url("/set")).out == "none")
  }

  @Test func literalCookiesAreSent() throws {
    #expect(try client.fetch("-b", "a=1; b=2", server.url()).out == "a=1; b=2")
  }

  @Test func junkDropsSessionCookiesOnly() throws {
    let lines = ["0\tsession\t1", "4102444800\tlasting\t2"].map {
      "\(server.host)\tFALSE\t/\tFALSE\t\($0)\n"
    }
    try client.home.write("jar", lines.joined())
    #expect(try client.fetch("-j", "-b", "jar", server.url()).out == "lasting=2")
  }

  @Test func deletedCookieStaysDeletedOnTheNextHop() throws {
    _ = try client.fetch("-c", "jar", server.url("/set"))
    #expect(try client.fetch("-L", "-b", "jar", "-c", "jar", server.url("/delete")).out == "none")
    #expect(try !client.home.read("jar").text.contains("\tid\t1"))
  }

  @Test func cookiesSurviveARaceThatTheSecondAddressWins() throws {
    let faulty = try FaultyAddress(.stallingInTLS, port: server.port)
    let client = try Client(MockResolver(zone: Zone(["*": [faulty.address, "127.0.0.1"]])))
    try client.home.write("jar", "\(server.host)\tFALSE\t/\tFALSE\t0\told\t0\n")
    _ = try client.fetch("-b", "jar", "-c", "jar", server.url("/set"))
    #expect(server.requests.map { $0["Cookie"] } == ["old=0"])
    let jar = try client.home.read("jar").text
    #expect(jar.contains("\told\t0") && jar.contains("\tid\t1"))
  }

  @Test func failedTransferKeepsTheJar() throws {
    _ = try client.fetch("-c", "jar", server.url("/set"))
    #expect(try client.fetch("-b", "jar", "-c", "jar", "--ip", "127.0.0.2", server.url()).code == 7)
    #expect(try client.home.read("jar").text.contains("\tid\t1"))
  }
}
