import Base
import Curl
import IPDirect
import TLS
import Testing

struct RedirectPolicyTests {
  private func start(_ url: Bytes = "https://a.example/x/y") throws -> Hop {
    Hop(
      first: Request(
        url: try URL(url), body: .data(BodyBuffer("body")), options: RequestOptions(),
        trust: try TrustPolicy(TrustOptions())))
  }

  @Test func onlyFollowDropsACustomMethodWithTheBody() throws {
    var (policy, first) = (RedirectPolicy(), try start())
    first.customMethod = "PATCH"
    #expect(try policy.hop(after: first, status: 303, location: "z").method == "PATCH")
    policy.resetsCustomMethod = true
    #expect(try policy.hop(after: first, status: 303, location: "z").method == "GET")
    #expect(try policy.hop(after: first, status: 307, location: "z").method == "PATCH")
  }

  @Test func refererHoldsNoCredentialsOrFragment() throws {
    var policy = RedirectPolicy()
    policy.setsReferer = true
    let next = try policy.hop(
      after: start("https://u:p@a.example/?q#f"), status: 302, location: "/")
    #expect(next.referer == "https://a.example/?q")
  }

  @Test func onAnyPathSecretsGoToTheFirstOriginAlone() throws {
    var generator = SeededGenerator(seed: 10)
    let own: [Bytes] = ["https://a.example/", "HTTPS://A.EXAMPLE:443/z"]
    let others: [Bytes] = [
      "http://a.example:443/", "https://a.example:444/", "https://b.a.example/",
      "https://a.example@b.example/",
    ]
    let lines: [Bytes] = ["authorization: a", "Cookie;", "HOST : a", "Accept: b"]
    var (policy, hop, isHome) = (RedirectPolicy(), try start(), true)
    policy.limit = -1
    for _ in 0..<300 {
      let location = try #require((own + others + ["../z"]).randomElement(using: &generator))
      if location != "../z" { isHome = own.contains(location) }
      hop = try policy.hop(after: hop, status: 307, location: location)
      #expect(hop.sendsCredentials == isHome, "\(hop.url)")
      #expect(hop.headers(from: lines) == (isHome ? lines : ["Accept: b"]), "\(hop.url)")
    }
  }
}
