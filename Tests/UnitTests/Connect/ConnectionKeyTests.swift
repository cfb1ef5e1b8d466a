import Base
import CCurl
import Curl
import Foundation
import TLS
import Testing

@testable import Connect

/// All that goes into a key, with the values of an ordinary HTTPS request.
private struct Setup {
  var url: Bytes = "https://a.example/"
  var server: (host: Bytes, port: Int)?
  var network = NetworkOptions()
  var unixSocket: UnixSocket?
  var tls = TLSOptions()
  var trust = TrustOptions()
  var variables: [String: Bytes] = [:]

  var key: ConnectionKey {
    get throws {
      let origin = try Curl.URL(url).origin
      let defaults = ConnectionDefaults(Environment(variables))
      return ConnectionKey(
        origin: origin, server: server,
        proxy: Proxy(for: origin, options: network, variables: defaults.proxies),
        network: .init(network, unixSocket: unixSocket),
        handshake: .init(tls, trust: trust, defaults: defaults.authorities),
        checksHostName: trust.verifyName == nil)
    }
  }
}

private struct Change: CustomStringConvertible, Sendable {
  let description: String
  let apply: @Sendable (inout Setup) -> Void

  init(_ description: String, _ apply: @escaping @Sendable (inout Setup) -> Void) {
    self.description = description
    self.apply = apply
  }
}

private let networkChanges = [
  Change("port") { $0.url = $0.url.replacing("example", with: "example:8443") },
  Change("host") { $0.url = $0.url.replacing("//a", with: "//b") },
  Change("--connect-to") { $0.server = ("edge.example", 443) },
  Change("--proxy") { $0.network.proxy = "proxy.example:3128" },
  Change("all_proxy") { $0.variables["all_proxy"] = "proxy.example:3128" },
  Change("--interface") { $0.network.interface = "lo" },
  Change("-6") { $0.network.family = .v6 },
  Change("--unix-socket") { $0.unixSocket = .path("/socket") },
]

private let handshakeChanges = [
  Change("-k") { $0.trust.verifies = false },
  Change("--no-sni") { $0.trust.sendsServerName = false },
  Change("--ats") { $0.trust.appliesATS = true },
  Change("--pin-cert") { $0.trust.certificatePins = ["pin.pem"] },
  Change("--verify-name") { $0.trust.verifyName = "b.example" },
  Change("--cacert") { $0.trust.caFile = "ca.pem" },
  Change("--trust") { $0.trust.extraFiles = ["ca.pem"] },
  Change("--capath") { $0.trust.caDirectory = "cas" },
  Change("CURL_CA_BUNDLE") { $0.variables["CURL_CA_BUNDLE"] = "ca.pem" },
  Change("--cert") { $0.tls.clientCertificate.file = "client.pem" },
  Change("--tlsv1.3") { $0.tls.minVersion = .v13 },
  Change("--curves") { $0.tls.passThrough = [CurlOption(CURLOPT_SSL_EC_CURVES, "X25519")] },
]

private let harmlessChanges = [
  Change("path and query") { $0.url = "https://a.example/b?c" },
  Change("letter case and default port") { $0.url = "HTTPS://A.example:443/" },
  Change("--pinnedpubkey, which is checked for each request") { $0.trust.keyPins = "sha256//a" },
  Change("a proxy for plain HTTP") { $0.variables["http_proxy"] = "proxy.example" },
  Change("a proxy that the host is exempt from") {
    $0.variables = ["https_proxy": "proxy.example", "no_proxy": "a.example"]
    $0.network.proxyLogin = "user:password"
  },
]

/// Each puts the path into one of the places that take a file.
private let fileUses: [@Sendable (inout Setup, Bytes) -> Void] = [
  { $0.trust.caFile = $1 }, { $0.trust.extraFiles = [$1] }, { $0.variables["SSL_CERT_FILE"] = $1 },
  { $0.tls.clientCertificate.file = $1 }, { $0.tls.clientCertificate.key = $1 },
  { $0.tls.passThrough = [CurlOption(CURLOPT_CRLFILE, .file($1))] },
]

struct ConnectionKeyTests {
  private func key(_ change: Change, url: Bytes = "https://a.example/") throws -> ConnectionKey {
    var setup = Setup(url: url)
    change.apply(&setup)
    return try setup.key
  }

  @Test func eachOfTheseGivesAKeyOfItsOwn() throws {
    let scheme = Change("scheme") { $0.url = "http://a.example:443/" }
    let changes = [Change("nothing") { _ in }, scheme] + networkChanges + handshakeChanges
    for (index, one) in changes.enumerated() {
      for other in changes[..<index] {
        let isSameProxy = other.description == "--proxy" && one.description == "all_proxy"
        #expect(try (key(one) == key(other)) == isSameProxy, "\(one) and \(other)")
      }
    }
  }

  @Test(arguments: harmlessChanges) fileprivate func doesNotSplitAKey(change: Change) throws {
    #expect(try key(change) == Setup().key)
  }

  @Test func onlyTheNetworkSplitsAKeyForPlainHTTP() throws {
    let url: Bytes = "http://a.example/"
    let plain = try Setup(url: url).key
    for change in networkChanges { #expect(try key(change, url: url) != plain, "\(change)") }
    for change in handshakeChanges { #expect(try key(change, url: url) == plain, "\(change)") }
  }

  @Test func tlsOptionsSplitAKeyForPlainHTTPThroughAnHTTPSProxy() throws {
    var setup = Setup(url: "http://a.example/")
    setup.network.proxy = "https://proxy.example"
    let resuming = try setup.key
    setup.tls.passThrough = [CurlOption(CURLOPT_SSL_SESSIONID_CACHE, false)]
    #expect(try setup.key != resuming)
  }

  @Test func proxyLoginSplitsAKeyWhereTheProxyIsUsed() throws {
    var setup = Setup()
    setup.network.proxy = "proxy.example"
    let anonymous = try setup.key
    setup.network.proxyLogin = "user:password"
    #expect(try setup.key != anonymous)
  }

  @Test(arguments: fileUses.indices) func filesCountByIdentityAndNotByPath(use: Int) throws {
    let directory = NSTemporaryDirectory() + UUID().uuidString
    try FileManager.default.createDirectory(atPath: directory, withIntermediateDirectories: true)
    defer { try? FileManager.default.removeItem(atPath: directory) }
    func key(_ name: String) throws -> ConnectionKey {
      var setup = Setup()
      fileUses[use](&setup, "\(directory)/\(name)")
      return try setup.key
    }
    try FileSystem.replace("\(directory)/file", with: "one", permissions: 0o600)
    let first = try key("file")
    #expect(try key("./file") == first)
    try FileSystem.replace("\(directory)/file", with: "two", permissions: 0o600)
    let second = try key("file")
    #expect(second != first)

    // libcurl compares the paths, which are the same, so only a marker keeps these apart.
    var markers = ConnectionMarkers()
    #expect(markers.markers(for: first) == [])
    #expect(markers.markers(for: second).count == 1)
    #expect(markers.markers(for: first) == [])
  }

  @Test func whatLibcurlCannotSeeGetsAMarker() throws {
    var markers = ConnectionMarkers()
    var setup = Setup()
    #expect(try markers.markers(for: setup.key) == [])
    setup.trust.sendsServerName = false
    setup.trust.appliesATS = true
    #expect(try markers.markers(for: setup.key) == ["/dev/null/no-sni", "/dev/null/full"])
  }
}
