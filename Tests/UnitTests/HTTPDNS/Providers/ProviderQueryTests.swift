import Base
import TLS
import Testing

@testable import HTTPDNS

/// The expected signatures come from `sha256sum`, `md5sum` and `openssl dgst`.
@Suite struct ProviderQueryTests {
  @Test func dohAsksOncePerFamilyAndKeepsTheURLsQuery() throws {
    let fixture = try ProviderFixture("https://u:p%40@doh.example/q?x=1", families: [.v4, .v6])
    #expect(
      fixture.queries.map(\.message) == [
        "/q?x=1&dns=AAABAAABAAAAAAABAWEHZXhhbXBsZQAAAQABAAApBNAAAAAAAAA",
        "/q?x=1&dns=AAABAAABAAAAAAABAWEHZXhhbXBsZQAAHAABAAApBNAAAAAAAAA",
      ])
    #expect(
      fixture.queries[0].headers == [
        "Authorization: Basic dTpwQA==", "Accept: application/dns-message",
      ])
  }

  @Test func plainDNSCarriesTheSubnetUnderChangingIDs() throws {
    let messages = try (0..<8).map { _ in
      try ProviderFixture("tcp://192.0.2.53", subnet: "198.51.100.200/25").queries[0].message
    }
    #expect(messages[0].hex.hasSuffix("002904d000000000000c0008000800011900c6336480"))
    #expect(Set(messages).count > 1)
    #expect(Set(messages.map { $0.dropping(2) }).count == 1)
  }

  @Test(arguments: [
    (
      "json,url=https://doh.example/resolve",
      "/resolve?name=a.example&type=28&edns_client_subnet=198.51.100.0%2F24"
    ),
    (
      "alidns,account=1,key-id=k,secret=s",
      "/resolve?name=a.example&type=28&edns_client_subnet=198.51.100.0%2F24&uid=1&ak=k"
        + "&ts=1700000000&key=c18be226200de5608bcc9f5a417a0aa02814ec368e433458446d975e797334bf"
    ),
    ("emas,account=a/b,api=1", "/a%2Fb/d?host=a.example&query=6&ip=198.51.100.0"),
    (
      "emas,account=1,api=1,secret=s",
      "/1/sign_d?host=a.example&query=6&ip=198.51.100.0&t=1700000600"
        + "&s=6b258b7ddfa5c741f9c45814703b6559"
    ),
    (
      "emas,account=1,secret=\(ProviderFixture.signingKey)",
      "/v2/d?id=1&v=1.0&exp=1700000600&m=0&dn=a.example&q=6&cip=198.51.100.0"
        + "&s=e47a3cca6b68a19ed12991e734c7de62dffe4eba58eae70da113a0d4081112ed"
    ),
    (
      "tencent,account=1,token=a&b",
      "/d?dn=a.example&id=1&token=a%26b&type=aaaa&ip=198.51.100.0&ttl=1&query=1"
    ),
  ])
  func spellsTheRequest(spec: String, expected: String) throws {
    let fixture = try ProviderFixture(spec, families: [.v6], subnet: "198.51.100.7/24")
    #expect(fixture.queries.map(\.message.string) == [expected])
    #expect(fixture.provider.signsWithTime == spec.contains("secret="))
  }

  @Test(arguments: [("", "2", Cipher.aes128GCM), (",cipher=cbc", "1", .aes128CBC)])
  func emasHidesTheQuestionUnderAFreshIV(field: String, mode: Bytes, cipher: Cipher) throws {
    let spec = "emas,account=1,key=\(ProviderFixture.cipherKey)\(field)"
    let sent = try (0..<2).map { _ in
      try ProviderFixture(spec, families: [.v6, .v4], subnet: "198.51.100.0/24").parameters
    }
    #expect(Set(sent[0].keys) == ["id", "v", "exp", "m", "enc"])
    #expect(sent[0]["m"] == mode)
    #expect(sent[0]["enc"] != sent[1]["enc"])
    let key = try #require(Bytes(hex: Bytes(ProviderFixture.cipherKey)))
    let opened = sent[0]["enc"].flatMap(Bytes.init(hex:)).flatMap { cipher.open($0, key: key) }
    #expect(opened == #"{"dn":"a.example","q":"4,6","cip":"198.51.100.0"}"#)
  }

  @Test func tencentEncryptsWithSingleDES() throws {
    let fixture = try ProviderFixture(
      "tencent,account=1,key=abcdefgh", families: [.v6, .v4], subnet: "0.0.0.0/0")
    #expect(
      fixture.queries.map(\.message) == [
        "/d?dn=86c2c5faadc803917584f5234d610f2a&id=1&alg=des&type=addrs&ttl=1&query=1"
      ])
  }

  @Test func emasSchedulesUnlessItsEndpointIsNamed() throws {
    let schedulingService = try ProviderFixture("emas,account=1,api=1,secret=s,region=de").provider
      .schedulingService
    #expect(schedulingService?.endpoint.servers.first?.address.description == "47.89.80.182")
    #expect(schedulingService?.query.message == "/1/ss?region=de")
    #expect(
      try ProviderFixture("emas,account=1,url=http://127.0.0.1").provider.schedulingService == nil)
  }
}
