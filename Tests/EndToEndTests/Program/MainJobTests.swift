import Foundation
import Lab
import Testing

/// Fetching from the real nginx through the real dnsdist.
@Suite(.sideBySide) struct MainJobTests {
  let network: Network
  let site: Nginx
  let client: Client

  init() throws {
    network = try Network.shared()
    site = network.nginx
    client = try Client(resolvers: [network.dnsdist.spec() + ",name=dnsdist"])
  }

  @Test(arguments: Dnsdist.Transport.allCases)
  func postsWithACookieAcrossARedirectToASecondHost(transport: Dnsdist.Transport) throws {
    // Other tests use these names too, and may ask the shared system DNS about them.
    let system = try Lab.isIsolated ? SystemFiles(Zone(["*": [Hijacker.address]])) : nil
    let user = try Client(resolvers: [network.dnsdist.spec(transport)])
    let outcome = try (system?.applied(to: user) ?? user).fetch(
      "-L", "-c", "jar", "-d", "user=ada", "-w",
      "|%header{x-method}|%header{x-sni}|%header{x-cookie}|%{dns_source}|%{num_redirects}",
      site.url("/login"))
    #expect(outcome.out == "user=ada|POST|cdn.lab.example|session=lab|httpdns|1", "\(outcome)")
    #expect(outcome.err == "")
    if let system { #expect(system.zone.queries.map(\.name) == []) }
  }

  @Test(arguments: [Nginx.www, Nginx.cdn], [("--http1.1", "HTTP/1.1"), ("--http2", "HTTP/2.0")])
  func hostAndSNIStayOnTheName(host: String, version: (flag: String, name: String)) throws {
    let outcome = try client.fetch(version.flag, site.url("/info", host: host))
    let seen = try JSON(parsing: outcome.output)
    #expect(
      [seen["host"], seen["sni"], seen["protocol"]] == ["\(host)", "\(host)", "\(version.name)"])
  }

  @Test func usesHTTP2ByDefault() throws {
    #expect(try client.fetch("-o", "page", "-w", "%{http_version}", site.url()).out == "2")
  }

  @Test func fetchesPlainHTTP() throws {
    let outcome = try client.fetch(site.url(host: Nginx.cdn, secure: false))
    #expect(outcome.out == "hello from cdn.lab.example\n", "\(outcome)")
  }

  @Test(.ipv6) func fetchesOverIPv6() throws {
    let resolver = try MockResolver(zone: Zone([Nginx.www: ["::1"]]))
    let outcome = try Client(resolver).fetch(site.url("/info"))
    #expect(try JSON(parsing: outcome.output)["address"] == "::1")
  }

  @Test func decompressesOnRequest() throws {
    let outcome = try client.fetch(
      "--compressed", "-w", "%header{content-encoding}", site.url("/gzip"))
    #expect(outcome.out == Nginx.longText + "gzip")
  }

  @Test(arguments: ["--http1.1", "--http2"])
  func largeBinaryBodyComesBackWhole(version: String) throws {
    let body = Data.binary(count: 3_000_000)
    let outcome = try client.fetch(version, "-T", "-", site.url("/echo"), input: .pipe(body))
    #expect(outcome.output == body, "\(outcome.err)")
  }

  @Test func variablesDescribeTheLookup() throws {
    let outcome = try client.fetch(
      "-o", "page", "-w", "%{dns_source} %{dns_resolver} %{dns_addresses} %{remote_ip} %{dns_ttl}",
      site.url())
    let accepted = [599, 600].map { "httpdns dnsdist 127.0.0.1 127.0.0.1 \($0)" }
    #expect(accepted.contains(outcome.out), "\(outcome)")
  }

  @Test func verboseNamesTheResolverAndItsAddresses() throws {
    let lines = try client.fetch("-v", site.url()).errorLines
    #expect(lines.contains { $0.contains("dnsdist") && $0.contains("127.0.0.1") }, "\(lines)")
    #expect(lines.contains { $0.hasPrefix("> GET / ") })
    #expect(lines.contains { $0.hasPrefix("< HTTP/2 200") })
  }

  @Test func recordHasEveryHop() throws {
    let target = site.url(host: Nginx.cdn)
    let record = try client.fetch("-L", "--report", "json", site.url("/redirect/302?to=\(target)"))
      .report()
    #expect([record["version"], record["exit_code"], record["status"]] == [1, 0, 200])
    #expect(record["error"] == .null)
    let hops = record["hops"].array
    #expect(hops.map { $0["status"] } == [302, 200])
    #expect(hops.last?["url"].string == target)
    for hop in hops {
      #expect(
        [hop["address"], hop["dns_source"], hop["resolver"]] == ["127.0.0.1", "httpdns", "dnsdist"])
    }
  }

  @Test func truncatedDatagramIsRepeatedOverTCP() throws {
    // Too many for 1232 bytes. Only the first has a server.
    let name = Lab.uniqueName()
    network.dnsdist.zone[name] = (1...90).map { "127.0.0.\($0)" }
    let outcome = try Client(resolvers: [network.dnsdist.spec(.udp)]).fetch(
      "-4", "-w", "%{dns_source}", site.url(host: name, secure: false))
    #expect(outcome.out == "hello from \(name)\nhttpdns", "\(outcome)")
    #expect(network.dnsdist.zone.lookups.count { $0 == name } == 2)
  }

  @Test func dohURLTakesTheRequestsCA() throws {
    let outcome = try Client().fetch("--doh-url", network.dnsdist.dohURL, site.url())
    #expect(outcome.out == "hello from www.lab.example\n", "\(outcome)")
  }

  @Test(arguments: [Dnsdist.Transport.https, .tls])
  func resolverWithAnUntrustedCertificateIsNotUsed(transport: Dnsdist.Transport) throws {
    let spec = network.dnsdist.spec(transport).replacing(
      Certificate.authority.file, with: Certificate.otherAuthority.file)
    let outcome = try Client(resolvers: [spec]).fetch("-k", "--no-fallback", site.url())
    #expect(outcome.code == 6 && outcome.mentions("certificate"), "\(outcome)")
  }
}
