import Foundation
import Lab
import Testing

/// Answers on disk, from one run to the next.
@Suite(.sideBySide) struct CacheTests {
  let resolver: MockResolver
  let server: WebServer
  let client: Client

  init() throws {
    resolver = try MockResolver()
    server = try WebServer(tls: .valid)
    client = try Client(resolver)
  }

  /// Leaves an answer in the cache whose TTL has passed.
  private func cacheAnExpiredAnswer() throws {
    resolver.zone.setTTL(1)
    try #require(try client.source(server.url()) == "httpdns")
    resolver.zone.setTTL(600)
    Thread.sleep(forTimeInterval: 1.1)
  }

  @Test func nextRunMakesNoLookup() throws {
    #expect(try client.source(server.url()) == "httpdns")
    let connections = resolver.server.connections.count
    let outcome = try client.fetch("-w", " %{dns_source} %{dns_resolver}", server.url())
    #expect(outcome.out == "ok cache mock")
    #expect(resolver.server.connections.count == connections)
  }

  @Test func answerServesAnyPortAndSpelling() throws {
    _ = try client.fetch(server.url())
    #expect(try client.source(WebServer().url(host: server.host.uppercased() + ".")) == "cache")
  }

  @Test func answerForOneFamilyDoesNotHideTheOther() throws {
    resolver.zone["*"] = ["127.0.0.1", "::1"]
    _ = try client.fetch("-6", "--no-fallback", server.url())
    #expect(try client.attempts("-4", "--no-fallback", server.url()) == ["127.0.0.1"])
  }

  @Test func zeroTTLIsForOneUse() throws {
    resolver.zone.setTTL(0)
    #expect(
      try [client.source(server.url()), client.source(server.url())] == ["httpdns", "httpdns"])
  }

  @Test func refreshStoresTheNewAnswer() throws {
    _ = try client.fetch(server.url())
    let moved = try WebServer(tls: .valid, address: "127.0.0.3", port: server.port)
    resolver.zone["*"] = [moved.address]
    #expect(try client.source("--refresh", server.url()) == "httpdns")
    #expect(try client.source(server.url()) == "cache")
    #expect(moved.requests.count == 2)
  }

  @Test func noDNSCacheNeitherReadsNorWrites() throws {
    #expect(try client.source("--no-dns-cache", server.url()) == "httpdns")
    #expect(client.home.files().isEmpty)
    _ = try client.fetch(server.url())
    #expect(try client.source("--no-dns-cache", server.url()) == "httpdns")
  }

  @Test(arguments: [".cache/ipcurl", "xdg/ipcurl", "chosen"])
  func livesInAPrivateDirectory(directory: String) throws {
    var client = client
    if directory != ".cache/ipcurl" { client.environment["XDG_CACHE_HOME"] = client.home["xdg"] }
    let options = directory == "chosen" ? ["--dns-cache", "chosen"] : []
    _ = try client.fetch(options, server.url())
    #expect(try client.source(options, server.url()) == "cache")
    #expect(client.home.files() == client.home.files(under: directory))
    let attributes = try FileManager.default.attributesOfItem(atPath: client.home[directory])
    #expect(attributes[.posixPermissions] as? Int == 0o700)
  }

  @Test func unusableDirectoryOnlyTurnsTheCacheOff() throws {
    // Unlike permissions, a file in the way stops root too.
    let options = ["--dns-cache", try client.home.write("file", "") + "/cache"]
    for _ in 1...2 { #expect(try client.source(options, server.url()) == "httpdns") }
  }

  @Test func damageIsAMiss() throws {
    _ = try client.fetch(server.url())
    for file in client.home.files() { try client.home.write(file, Data.binary(count: 99)) }
    #expect(
      try [client.source(server.url()), client.source(server.url())] == ["httpdns", "cache"])
  }

  @Test(arguments: [["--client-subnet", "192.0.2.0/24"], ["--interface", "127.0.0.1"]])
  func keyHoldsTheSubnetAndTheInterface(options: [String]) throws {
    _ = try client.fetch(server.url())
    #expect(try client.source(options, server.url()) == "httpdns")
    #expect(try client.source(options, server.url()) == "cache")
  }

  @Test func keyHoldsTheWholeSpec() throws {
    _ = try client.fetch(server.url())
    #expect(try client.source("--resolver", MockResolver().spec, server.url()) == "httpdns")
    let distrusting = resolver.spec.replacing(
      Certificate.authority.file, with: Certificate.otherAuthority.file)
    #expect(try client.fetch("--resolver", distrusting, "--no-fallback", server.url()).code == 6)
  }

  @Test func unverifiedAnswerIsNeverStored() throws {
    let options = ["--doh-url", resolver.server.url("/dns-query", host: "127.0.0.1")]
    #expect(try client.source(options, "--doh-insecure", server.url()) == "httpdns")
    #expect(try client.source(options, "--doh-insecure", server.url()) == "httpdns")
    #expect(try client.source(options, server.url()) == "httpdns")
  }

  @Test func expiredAnswerIsLookedUpAgain() throws {
    try cacheAnExpiredAnswer()
    #expect(try client.source(server.url()) == "httpdns")
  }

  @Test func staleAnswerServesOnlyVerifiedHTTPSDuringAnOutage() throws {
    try cacheAnExpiredAnswer()
    resolver.fault = Reply(status: 503)
    let outcome = try client.fetch("--no-fallback", "-w", " %{dns_source}", server.url())
    #expect(outcome.out == "ok stale" && outcome.warnings.count == 1, "\(outcome)")
    let plain = try WebServer().url(host: server.host)
    for request in [[plain], ["-k", server.url()], ["--max-stale", "0", server.url()]] {
      #expect(try client.fetch("--no-fallback", request).code == 6, "\(request)")
    }
  }

  @Test func maxStaleLimitsTheAge() throws {
    try cacheAnExpiredAnswer()
    resolver.fault = Reply(status: 503)
    Thread.sleep(forTimeInterval: 2)
    #expect(try client.fetch("--no-fallback", "--max-stale", 1, server.url()).code == 6)
    #expect(try client.source("--max-stale", 60, server.url()) == "stale")
  }

  @Test func nxdomainReplacesAStaleAnswer() throws {
    try cacheAnExpiredAnswer()
    resolver.zone["*"] = nil
    #expect(try client.fetch("--no-fallback", server.url()).code == 6)
    resolver.fault = Reply(status: 503)
    #expect(try client.fetch("--no-fallback", server.url()).code == 6)
  }

  @Test func allowExpiredConnectsAtOnceAndRefreshesMeanwhile() throws {
    try cacheAnExpiredAnswer()
    // This reply waits for the lookup, so the two must run side by side.
    let slow = try WebServer(tls: .valid) { [resolver] _ in
      _ = eventually { resolver.zone.lookups.count == 2 }
      return .text("ok").delayed(by: 0.3)
    }
    #expect(try client.source("--allow-expired", slow.url(host: server.host)) == "stale")
    #expect(try client.source(server.url()) == "cache")
  }

  @Test func allowExpiredIsNotForPlainHTTP() throws {
    try cacheAnExpiredAnswer()
    #expect(try client.source("--allow-expired", WebServer().url(host: server.host)) == "httpdns")
  }

  @Test(.isolated) func answerFromAnotherNetworkIsNotServedAsFresh() throws {
    // A network of the run's own, with another local address and no way out.
    let script = """
      ip link set lo up && ip address add 192.0.2.7/24 dev lo &&
      ip route add default dev lo src 192.0.2.7 && exec "$@"
      """
    var moved = client
    moved.program = ["unshare", "--net", "sh", "-c", script, "sh"] + client.program
    let lookup = ["--lookup", "--report", "json", server.host]
    _ = try client.run(lookup)
    #expect(try client.run(lookup).report()["answers"][0]["source"] == "cache")
    #expect(try moved.run(lookup).report()["answers"][0]["source"] != "cache")
  }
}
