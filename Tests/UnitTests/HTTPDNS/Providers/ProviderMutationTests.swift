import Base
import TLS
import Testing

@testable import HTTPDNS

/// Whatever is done to a reply, a reader either refuses it or gives an answer that is fit to pin.
@Suite struct ProviderMutationTests {
  private func mutate(_ body: Bytes, check: (Bytes) throws -> Void) {
    var generator = SeededGenerator(seed: 7)
    let accepted = (0..<1500).count { _ in (try? check(generator.mutating(body))) != nil }
    #expect((1..<1500).contains(accepted), "the edits must reach both outcomes")
  }

  private func mutate(_ body: Bytes, for fixture: ProviderFixture) {
    mutate(body) { mutant in
      let answers = try fixture.read(mutant)
      #expect(answers.map(\.family) == [.v4], "\(mutant.hex)")
      for answer in answers {
        #expect(answer.addresses.allSatisfy { $0.isUnicast && $0.family == .v4 }, "\(mutant.hex)")
        #expect(answer.addresses.isEmpty == (answer.outcome != .addresses), "\(mutant.hex)")
        #expect((0...Int(Int32.max)).contains(answer.timeToLive ?? 0), "\(mutant.hex)")
      }
    }
  }

  @Test(arguments: ReplyFormat.allCases)
  func addressReplies(format: ReplyFormat) throws {
    mutate(format.body(["192.0.2.1", "10.0.0.2"]), for: try ProviderFixture(format.spec))
  }

  @Test func compressedAliasAndAuthority() throws {
    let soa = Bytes([0xC0, 14, 0xC0, 14] + [UInt8](repeating: 1, count: 20))
    var body = ReplyFormat.wire(records: [
      ("a.example", 5, Bytes([1, 0x62, 0xC0, 14])), ("example", 6, soa),
    ])
    (body.array[7], body.array[9]) = (1, 1)
    let fixture = try ProviderFixture("google")
    let answer = try #require(fixture.read(body).first)
    #expect(answer.outcome == .empty && answer.aliases == ["b.example"] && answer.timeToLive == 60)
    mutate(body, for: fixture)
  }

  @Test(arguments: [Cipher.aes128CBC, .desECB])
  func encryptedTencentReplies(cipher: Cipher) throws {
    let key = Bytes("0123456789abcdef").taking(cipher.keyLength)
    let sealed = cipher.seal(ReplyFormat.tencent.body(), key: key, iv: key.taking(cipher.ivLength))
    mutate(
      Bytes(try #require(sealed).hex), for: try ProviderFixture("tencent,account=1,key=\(key)"))
  }

  @Test(arguments: [("gcm", Cipher.aes128GCM), ("cbc", .aes128CBC)])
  func encryptedEMASReplies(name: String, cipher: Cipher) throws {
    let key: Bytes = "0123456789abcdef"
    let data = try #require(JSON(parsing: ReplyFormat.emas2.body()))["data"].text
    let sealed = try #require(cipher.seal(Bytes(data), key: key, iv: key.taking(cipher.ivLength)))
    mutate(
      #"{"code":"success","mode":1,"data":"\#(sealed.base64)"}"#,
      for: try ProviderFixture("emas,account=1,key=\(key.hex),cipher=\(name)"))
  }

  @Test func schedules() throws {
    let query = try #require(ProviderFixture("emas,account=1").provider.schedulingService).query
    mutate(#"{"service_ip":["192.0.2.1"],"service_ip_port":[44300],"service_ipv6":["::1"]}"#) {
      let servers = try query.read(Reply(body: $0))
      #expect(!servers.isEmpty)
      #expect(servers.allSatisfy { $0.address.isUnicast && (1...65535).contains($0.port ?? 1) })
    }
  }
}
