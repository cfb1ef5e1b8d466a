import Base
import TLS
import Testing

@testable import HTTPDNS

@Suite struct ProviderReplyTests {
  @Test(arguments: ReplyFormat.allCases)
  func readsAddressesAndSubtractsAge(format: ReplyFormat) throws {
    let (fixture, body) = (try ProviderFixture(format.spec), format.body(name: "A.Example"))
    #expect(try fixture.read(body).map(\.addresses.listed) == ["192.0.2.1"])
    for (age, left) in [(0, 60), (25, 35), (61, 0), (Int.max, 0), (Int.min, 60)] {
      #expect(try fixture.read(body, age: age).map(\.timeToLive) == [left])
    }
  }

  @Test(arguments: ReplyFormat.allCases, [302, 401, 429, 503])
  func aFailingStatusHoldsNoAnswer(format: ReplyFormat, status: Int) throws {
    let fixture = try ProviderFixture(format.spec)
    #expect(throws: LookupError.httpStatus(status)) {
      try fixture.read(format.body(), status: status)
    }
  }

  @Test(arguments: ReplyFormat.allCases)
  func refusesHostileReplies(format: ReplyFormat) throws {
    let fixture = try ProviderFixture(format.spec)
    #expect(fixture.isMalformed("<html><body>Please log in</body></html>"))
    #expect(fixture.isMalformed(format.body().taking(18)))
    #expect(fixture.isMalformed(format.body(name: "b.example")))
    #expect(fixture.isMalformed(Bytes(String(repeating: "[", count: 30000))))
    let nested = String(repeating: "[", count: 200) + String(repeating: "]", count: 200)
    #expect(fixture.isMalformed("{\"x\":\(nested)," + format.body().dropping(1)))
    #expect(fixture.isMalformed(format.body() + Bytes([UInt8](repeating: 32, count: 65536))))
    // Tencent alone says "no record" with an empty body.
    #expect(fixture.isMalformed("") == (format != .tencent))
  }

  @Test(arguments: ReplyFormat.allCases)
  func dropsAddressesWhereNoServerCanBe(format: ReplyFormat) throws {
    let fixture = try ProviderFixture(format.spec)
    let absurd = ["0.0.0.0", "224.0.0.1", "255.255.255.255", "2001:db8::1", "1.2.3.4:80", "x"]
    let mixed = try fixture.read(format.body(absurd + ["192.0.2.1", "192.0.2.1"]))
    #expect(mixed.map(\.addresses.listed) == ["192.0.2.1"])
    #expect(fixture.isMalformed(format.body(absurd)))
  }

  @Test(arguments: ReplyFormat.allCases)
  func unspecifiedAddressAloneIsABlock(format: ReplyFormat) throws {
    let fixture = try ProviderFixture(format.spec)
    #expect(try fixture.read(format.body(["0.0.0.0"])).map(\.outcome) == [.blocked])
  }

  /// A reply in wire format, with an OPT record that has these options.
  private func reply(code: UInt8 = 0, from plain: Bytes, options: Bytes) -> Bytes {
    var reply = plain
    reply.array[3] |= code
    reply.array[11] = 1
    return reply + Bytes([0]) + Bytes(words: 41, 1232, 0, 0, options.count) + options
  }

  @Test(
    arguments: [
      (2, [6], .blocked), (2, [7, 13], .blocked), (3, [15], .blocked), (0, [17], .blocked),
      (5, [16], .blocked),
      (2, [22], nil), (2, [9], nil), (2, [9, 22], nil), (2, [6, 22], nil), (2, [13], nil),
      (5, [6], nil),
      (0, [6], .addresses), (0, [9], .addresses),
    ] as [(UInt8, [Int], Answer.Outcome?)])
  func extendedErrorsSayWhetherTheNameIsBlocked(
    code: UInt8, numbers: [Int], outcome: Answer.Outcome?
  ) throws {
    let plain = code == 0 ? ReplyFormat.wire.body() : ReplyFormat.wire(records: [])
    let options = numbers.map { Bytes(words: 15, 2, $0) }.joined(by: "")
    let answers = try? ProviderFixture("google").read(
      reply(code: code, from: plain, options: options))
    #expect(answers?.first?.outcome == outcome)
  }

  @Test(
    arguments: [
      ([], true), ([0, 1, 24, 24, 198, 51, 100], false), ([0, 1, 24, 0, 198, 51, 100], false),
      ([0, 1, 24, 24, 198, 51, 101], nil), ([0, 1, 16, 16, 198, 51], nil), ([0], nil),
    ] as [([UInt8], Bool?)])
  func replyMustRepeatTheClientSubnet(value: [UInt8], lacksSubnet: Bool?) throws {
    let query = WireQuery(
      id: 0, name: try Hostname("a.example"), family: .v4, clientSubnet: Subnet("198.51.100.0/24"))
    let options = value.isEmpty ? "" : Bytes(words: 8, value.count) + Bytes(value)
    let answer = try? query.answer(from: reply(from: ReplyFormat.wire.body(), options: options))
    #expect(answer?.lacksClientSubnet == lacksSubnet)
  }

  @Test(arguments: ReplyFormat.allCases)
  func limitsTheNumberOfAddresses(format: ReplyFormat) throws {
    let fixture = try ProviderFixture(format.spec)
    let most = (0..<Answer.addressLimit).map { "10.0.\($0 / 256).\($0 % 256)" }
    #expect(try fixture.read(format.body(most)).map(\.addresses.count) == [most.count])
    #expect(fixture.isMalformed(format.body(most + ["192.0.2.1"])))
  }

  @Test(arguments: ReplyFormat.allCases)
  func boundsAbsurdLifetimes(format: ReplyFormat) throws {
    let fixture = try ProviderFixture(format.spec)
    let longest = try fixture.read(format.body(ttl: .max)).map(\.timeToLive)
    #expect(longest == [format == .wire ? 0 : Int(Int32.max)])
    if format == .tencent {
      #expect(fixture.isMalformed(format.body(ttl: -5)))
    } else {
      #expect(try fixture.read(format.body(ttl: -5)).map(\.timeToLive) == [0])
    }
  }

  @Test func followsSixteenAliasesAndNoMore() throws {
    let fixture = try ProviderFixture("google")
    func chain(_ length: Int, endingIn last: String = "z.example") -> Bytes {
      let names = ["a.example"] + (1..<length).map { "n\($0).example" } + [last]
      let aliases = zip(names, names.dropFirst()).map { ($0, 5, ReplyFormat.labels($1)) }
      return ReplyFormat.wire(records: [("z.example", 1, Bytes([192, 0, 2, 1]))] + aliases)
    }
    #expect(try fixture.read(chain(16)).map(\.addresses.listed) == ["192.0.2.1"])
    #expect(fixture.isMalformed(chain(17)))
    #expect(fixture.isMalformed(chain(2, endingIn: "a.example")))
  }

  @Test func refusesPointerLoopsAndStrangersRecords() throws {
    let fixture = try ProviderFixture("google")
    let dataOffset = ReplyFormat.wire(records: [("a.example", 5, "")]).count
    let selfPointer = Bytes([0xC0, UInt8(dataOffset)])
    #expect(fixture.isMalformed(ReplyFormat.wire(records: [("a.example", 5, selfPointer)])))
    #expect(
      fixture.isMalformed(ReplyFormat.wire(records: [("b.example", 1, Bytes([1, 2, 3, 4]))])))
  }

  @Test func plainDNSChecksTheIDBeforeAnythingElse() throws {
    let fixture = try ProviderFixture("udp://192.0.2.53")
    let query = fixture.queries[0].message
    var reply = query.taking(2) + ReplyFormat.wire.body().dropping(2)
    #expect(try fixture.read(reply).map(\.addresses.listed) == ["192.0.2.1"])
    #expect(fixture.isMalformed(query), "our own query, reflected")
    reply.array[2] |= 0x02
    #expect(throws: LookupError.truncated) { try fixture.read(reply.taking(reply.count - 3)) }
    reply.array[0] ^= 1
    #expect(fixture.isMalformed(reply))
    let bareRefusal = query.taking(2) + Bytes([0x81, 0x85, 0, 0, 0, 0, 0, 0, 0, 0])
    #expect(throws: LookupError.responseCode(5)) { try fixture.read(bareRefusal) }
  }

  @Test(arguments: [(0, Answer.Outcome.nodata), (3, .nxdomain)])
  func aNegativeAnswerLivesAsItsSOASays(status: Int, outcome: Answer.Outcome) throws {
    let fixture = try ProviderFixture(ReplyFormat.json.spec)
    let start: Bytes = #"{"Status":\#(status),"Question":{"name":"a.example","type":1}"#
    let soa: Bytes = #","Authority":[{"name":"example","type":6,"TTL":90,"data":"a b 1 2 3 4 45"}]"#
    #expect(
      try fixture.read(start + soa + "}") == [.init(family: .v4, outcome: outcome, timeToLive: 45)])
    #expect(
      try fixture.read(start + "}") == [.init(family: .v4, outcome: outcome, timeToLive: nil)])
    #expect(fixture.isMalformed(#"{"Status":\#(status)}"#))
  }

  @Test(arguments: [("gcm", Cipher.aes128GCM), ("cbc", .aes128CBC)])
  func encryptedEMASTakesOnlySealedReplies(name: String, cipher: Cipher) throws {
    let fixture = try ProviderFixture(
      "emas,account=1,key=\(ProviderFixture.cipherKey),cipher=\(name)")
    func reply(key: String) throws -> Bytes {
      let data = try #require(JSON(parsing: ReplyFormat.emas2.body()))["data"].text
      let sealed = try #require(cipher.seal(Bytes(data), key: Bytes(hex: Bytes(key)) ?? ""))
      return #"{"code":"success","data":"\#(sealed.base64)"}"#
    }
    let answers = try fixture.read(reply(key: ProviderFixture.cipherKey))
    #expect(answers.map(\.addresses.listed) == ["192.0.2.1"])
    for body in [try reply(key: ProviderFixture.signingKey), ReplyFormat.emas2.body()] {
      #expect(throws: LookupError.undecryptable) { try fixture.read(body) }
    }
  }

  @Test func anEMASCodeDecidesTheNextStepAndStaysAWord() throws {
    let fixture = try ProviderFixture("emas,account=1")
    func error(_ code: String) -> LookupError? {
      #expect(throws: LookupError.self) { try fixture.read(#"{"code":"\#(code)"}"#, status: 403) }
    }
    #expect(error("SignatureExpired")?.triesNextServer == false)
    #expect(error("ServiceLevelDeny")?.triesNextServer == true)
    #expect(error("bad s=0123abcd")?.description == "service error (unknown code)")
  }

  @Test func theScheduleKeepsPortsWithTheirAddresses() throws {
    let query = try #require(ProviderFixture("emas,account=1").provider.schedulingService).query
    let body: Bytes = #"{"service_ip":["x","192.0.2.1","192.0.2.2"],"service_ip_port":[1,8443,0]}"#
    let servers = try query.read(Reply(body: body))
    #expect(servers.map(\.address).listed == "192.0.2.1, 192.0.2.2")
    #expect(servers.map(\.port) == [8443, nil])
    #expect(throws: LookupError.self) { try query.read(Reply(body: "{}")) }
  }
}
