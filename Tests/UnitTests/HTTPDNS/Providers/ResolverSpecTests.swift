import Base
import Testing

@testable import HTTPDNS

@Suite struct ResolverSpecTests {
  private func resolver(_ spec: String, _ variables: [String: Bytes] = [:]) throws(Failure)
    -> Resolver
  {
    try Resolver(spec: Bytes(spec), environment: Environment(variables))
  }

  private func place(_ resolver: Resolver) -> String? {
    resolver.provider.map(\.endpoint).map {
      "\($0.scheme) \($0.host) \($0.port) [\($0.servers.map(\.address).listed)]"
    }
  }

  @Test(arguments: [
    ("dnspod", "dnspod", "https doh.pub 443 [1.12.12.12, 120.53.53.53]"),
    ("https://DOH.pub./dns-query{?dns}", "doh.pub", "https doh.pub 443 [1.12.12.12, 120.53.53.53]"),
    ("https://doh.pub:8443/q,address=::1", "doh.pub:8443", "https doh.pub 8443 [::1]"),
    ("Google, URL=https://a.example:1", "google", "https a.example 1 []"),
    ("google,address=::1,address=127.0.0.1", "google", "https dns.google 443 [::1, 127.0.0.1]"),
    ("json,url=http://127.0.0.1:81/r,name=lab", "lab", "http 127.0.0.1 81 []"),
    ("udp://192.0.2.53", "udp://192.0.2.53", "udp 192.0.2.53 53 []"),
    ("tcp://[2001:db8::1]:54", "tcp://[2001:db8::1]:54", "tcp [2001:db8::1] 54 []"),
    ("tls://dot.example", "tls://dot.example", "tls dot.example 853 []"),
    ("tencent,account=1,token=t", "tencent", "https 119.29.29.99 443 []"),
    ("tencent,account=1,key=0123456789abcdef", "tencent", "http 119.29.29.98 80 []"),
    ("emas,account=1,address=::1", "emas", "https resolvers.httpdns.aliyuncs.com 443 [::1]"),
  ])
  func findsTheEndpoint(spec: String, label: String, expected: String) throws {
    #expect(try resolver(spec).label == label)
    #expect(try place(resolver(spec)) == expected)
  }

  @Test func theDefaultChainIsWhatItsNamesGive() throws {
    #expect(Resolver.defaultNames == ["alidns", "cloudflare", "dnspod", "google"])
    let named = try Resolver.defaultNames.map { try resolver($0) }
    #expect(Resolver.defaultChain.map(place) == named.map(place))
    #expect(Resolver.defaultChain.map(\.identity) == named.map(\.identity))
    #expect(Resolver.defaultChain.map { $0.provider?.endpoint.servers.count } == [4, 4, 2, 4])
  }

  @Test(arguments: [
    ("", "Unknown resolver"),
    ("gogle", "'gogle'"),
    ("emas;secret=hunter2", "Unknown resolver:"),
    ("http://u:hunter2@a.example/", "https://"),
    ("https://u:hunter2@/", "URL rejected"),
    ("https://a.example:0/?hunter2", "port 0"),
    ("emas,account=1,secert=hunter2", "unknown field secert="),
    ("emas,account=1,hunter2", "field 2 is not NAME=VALUE"),
    ("emas,account=1,hunter==", "unknown field 2"),
    ("emas,account=1,secret=hunter2,secret=hunter2", "secret= is given twice"),
    ("emas,account=1,secret=hunter2", "secret= must be pairs of hexadecimal"),
    ("emas,account=1,key=hunter2", "key= must be 32"),
    ("emas,account=1,key=abcd", "key= must be 32"),
    ("emas,account=1,api=hunter2", "api= must be one of 1, 2"),
    ("emas,account=1,api=1,key=hunter2", "key= does not apply"),
    ("emas,account=1,cipher=gcm", "cipher= does not apply"),
    ("emas,account=1,region=mars", "region= must be one of"),
    ("emas,account=1,region=hk,url=https://a.example", "region= does not apply"),
    ("emas,account=", "account= is empty"),
    ("emas", "account= is missing"),
    ("alidns,account=1,secret=hunter2", "key-id= is missing"),
    ("tencent,account=1", "token= or key= is missing"),
    ("tencent,account=1,token=hunter2,key=hunter2", "key= does not apply"),
    ("tencent,account=1,key=hunter2", "key= must be 16"),
    ("tencent,account=1,key=hunter22,cipher=aes", "key= must be 16"),
    ("tencent,account=1,token=env:UNSET", "'UNSET', which is not set"),
    ("tencent,account=1,token=file:/dev/null", "which is empty"),
    ("tencent,account=1,token=file:/no/such", "Cannot read the token file"),
    ("google,token=hunter2", "unknown field token="),
    ("google,url=https://a.example/?hunter2", "no path or query"),
    ("google,url=ftp://a.example", "url= must start with https://"),
    ("google,address=0.0.0.0", "address= must be"),
    ("google,cacert=/no/such", "cacert= names"),
    ("json", "url= is missing"),
    ("udp://dns.example", "must be an IP address"),
    ("udp://192.0.2.1,cacert=/dev/null", "cacert= does not apply"),
    ("udp://192.0.2.1,address=192.0.2.2", "address= does not apply"),
    ("tls://u:hunter2@a.example", "a user or a password"),
    ("hosts,file=/no/such", "Cannot read the hosts file"),
    ("system,address=::1", "unknown field address="),
  ])
  func refusesByNameWithoutTheSecret(spec: String, cause: String) throws {
    let failure = try #require(throws: Failure.self) { try resolver(spec) }
    #expect(failure.code == .usage)
    #expect(failure.message.contains(cause))
    #expect(!failure.message.contains("hunter"))
  }

  @Test(arguments: [
    ("tencent,account=1,token=hunter2", "tencent,account=1,token=***"),
    ("alidns,account=1,key-id=k,SECRET=hunter2", "alidns,account=1,key-id=k,secret=***"),
    ("https://u:hunter2@a.example/q?k=hunter2#hunter2", "https://***@a.example/q?***"),
    ("json,url=https://hunter2@a.example?k=hunter2", "json,url=https://***@a.example?***"),
  ])
  func masksSecretsButKeysTheCacheByThem(spec: String, masked: String) throws {
    #expect(try resolver(spec).maskedSpec == masked)
    #expect(try !resolver(spec).label.contains("hunter"))
    #expect(try resolver(spec).identity.includes("hunter2"))
  }

  @Test func aSecretIsTheSameFromAnySource() throws {
    let utf16 = Bytes([0xFF, 0xFE] + "hunter2\r\n".utf8.flatMap { [$0, 0] })
    let file = try File(holding: utf16)
    defer { withExtendedLifetime(file) {} }
    let identities = try ["hunter2", "env:TOKEN", "file:\(file.reopeningPath)"].map {
      try resolver("tencent,account=1,token=\($0)", ["TOKEN": "hunter2\n"]).identity
    }
    #expect(Set(identities).count == 1)
  }

  @Test func readsAHostsFileAsPeopleSaveIt() throws {
    let file = try File(holding: "\u{FEFF}192.0.2.1 A.example\r\n\r\n::1 a.example # b\r\n")
    defer { withExtendedLifetime(file) {} }
    guard case .hosts(let hosts) = try resolver("hosts,file=\(file.reopeningPath)").kind else {
      throw Failure(.usage, "not a hosts resolver")
    }
    #expect(try hosts.addresses(of: Hostname("a.example")).listed == "192.0.2.1, ::1")
  }

  @Test func aDoHURLHasNoFields() throws {
    let resolver = try Resolver(dohURL: "https://a.example/q,name=x")
    #expect(resolver.isDoHURL && resolver.label == "a.example")
    #expect((resolver.provider as? DoHProvider)?.target.path == "/q,name=x")
    #expect(try place(Resolver(dohURL: "a.example/q")) == "https a.example 443 []")
    #expect(throws: Failure.self) { try Resolver(dohURL: "http://a.example/q") }
  }

  @Test(arguments: [
    "emas,account=1,api=1,secret=s,region=hk", "https://u:p@[::1]:8443/q?x=1,name=n",
    "tls://dot.example:853,address=192.0.2.1",
  ])
  func aDamagedSpecIsReadOrRefusedOnOneLine(spec: String) {
    var generator = SeededGenerator(seed: 11)
    for _ in 0..<1000 {
      let mutant = generator.mutating(Bytes(spec))
      do {
        let resolver = try Resolver(spec: mutant, environment: Environment([:]))
        #expect(resolver.label == resolver.label.printable, "\(mutant.hex)")
      } catch {
        #expect(error.code == .usage && error.message == error.message.printable, "\(mutant.hex)")
      }
    }
  }
}
