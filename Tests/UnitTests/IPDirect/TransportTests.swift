import Base
import Connect
import Curl
import HTTPDNS
import TLS
import Testing

@testable import IPDirect

/// What passes from one client to the next on a transport that is kept.
@Suite(.serialized) struct TransportTests {
  private let transport = Transport()

  private func client(_ variables: [String: Bytes] = [:]) -> Client {
    Client(transport: transport, environment: Environment(variables), log: Log())
  }

  private func fill(_ client: Client) throws {
    try client.cookies.load(text: "a.example\tFALSE\t/\tFALSE\t0\tkey\tvalue\n")
    try #require(client.cookies.lines.count == 1)
  }

  @Test func nextClientGetsTheShareWithoutCookies() throws {
    weak var firstShare: ShareHandle?
    do {
      let first = client()
      try fill(first)
      firstShare = first.share
    }
    let second = client()
    #expect(second.share === firstShare)
    #expect(second.cookies.lines.isEmpty)
    try fill(second)
  }

  @Test func clientsThatOverlapShareNoCookies() throws {
    let first = client()
    try fill(first)
    #expect(client().cookies.lines.isEmpty)
    #expect(first.cookies.lines.count == 1)
  }

  @Test func udpResolverIsNotSharedAcrossProxiesSinceItRetriesOverTCP() throws {
    var options = RequestOptions()
    options.dns.resolvers = [try Resolver(spec: "udp://192.0.2.1", environment: Environment([:]))]
    let services = [[:], ["http_proxy": "proxy.example"]].map {
      ObjectIdentifier(client($0).nameService(for: options, trust: TrustOptions()))
    }
    #expect(services[0] != services[1])
  }

  @Test func answersAreSharedOnlyWhereTheResolversAreReachedAlike() throws {
    var options = RequestOptions()
    options.dns.resolvers = [
      try Resolver(spec: "https://192.0.2.1/q", environment: Environment([:]))
    ]
    var insecure = TrustOptions()
    insecure.verifies = false
    var privateCA = TrustOptions()
    privateCA.caFile = "ca.pem"
    func service(_ variables: [String: Bytes] = [:], trust: TrustOptions = TrustOptions())
      -> ObjectIdentifier
    {
      ObjectIdentifier(client(variables).nameService(for: options, trust: trust))
    }
    let first = service()
    #expect(service(trust: insecure) == first && service(trust: privateCA) == first)
    #expect(service(["https_proxy": "proxy.example"]) != first)
    #expect(service(["CURL_CA_BUNDLE": "ca.pem"]) != first)

    options.dns.resolvers = [try Resolver(dohURL: "https://192.0.2.1/q")]
    #expect(service() == service(trust: insecure) && service() != service(trust: privateCA))
  }
}
