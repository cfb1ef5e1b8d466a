import Base
import TLS
import Testing

@testable import HTTPDNS

private let vectorPath =
  Bytes(#filePath).fields("/").dropLast(4).map { $0 }.joined(by: "/")
  + "/Vectors/httpdns.json"

/// The known answers for the providers' signatures, ciphers, queries and replies.
struct VectorTests {
  private func vectors(_ section: String) throws -> [JSON] {
    let file = try #require(JSON(parsing: FileSystem.read(vectorPath, limit: 1 << 20)))
    let vectors = try #require(file[section].array)
    try #require(!vectors.isEmpty)
    return vectors
  }

  @Test func signatures() throws {
    for vector in try vectors("signatures") {
      let inputs = vector["inputs"]
      let signature: Bytes
      switch vector["scheme"].word {
      case "alidns-sha256":
        let spec = "alidns,account=\(inputs["uid"].word),key-id=\(inputs["ak"].word)"
        let fixture = try ProviderFixture("\(spec),secret=\(inputs["secret"].word)")
        signature = try #require(fixture.provider as? AliDNSProvider)
          .signature(name: inputs["name"].raw, time: try #require(inputs["ts"].raw.wholeNumber))
      case "emas-v2-hmac-sha256":
        // `sid` is an unsigned diagnostic, which is never sent.
        let sent = (inputs["params"].members ?? []).filter { $0.key != "sid" }
        signature = try EMASProvider.signature(
          of: sent.map { ($0.key, $0.value.raw) }, key: inputs["key_hex"].decoded)
      default:
        signature = try EMASProvider.signature(
          of: inputs["host"].bytes ?? inputs["n"].raw, secret: inputs["secret"].raw,
          expiry: inputs["t"].raw)
      }
      #expect(signature == vector["expected"].raw, "\(vector["id"].word)")
    }
  }

  @Test func ciphers() throws {
    let ciphers: [String: Cipher] = [
      "aes-128-cbc": .aes128CBC, "aes-128-gcm": .aes128GCM, "des-ecb": .desECB,
    ]
    for vector in try vectors("ciphers") {
      let cipher = try #require(ciphers[vector["scheme"].word])
      let key = vector["key_text"].bytes ?? vector["key_hex"].decoded
      let plaintext = vector["plaintext"].raw
      let sealed = try #require(cipher.seal(plaintext, key: key, iv: vector["iv_hex"].decoded))
      let encoded = vector["encoding"].word == "hex" ? sealed.hex : sealed.base64
      #expect(encoded == vector["expected"].word, "\(vector["id"].word)")
      #expect(cipher.open(sealed, key: key) == plaintext, "\(vector["id"].word)")
    }
  }

  @Test func wireQueries() throws {
    for vector in try vectors("wire_queries") {
      func fixture(_ spec: String) throws -> ProviderFixture {
        try ProviderFixture(
          spec, name: vector["name"].word, families: [vector["type"].family],
          subnet: vector["ecs"].bytes)
      }
      // The vectors without a client subnet have no EDNS, like the query to a server that lacks it.
      func query(to spec: String) throws -> Query<[Answer]> {
        let given = try fixture(spec)
        guard vector["ecs"].isNull else { return given.queries[0] }
        #expect(given.queries[0].message.count > vector["expected_hex"].decoded.count)
        let plain = try #require(given.provider.alternative(after: .responseCode(1), reply: nil))
        let question = Question(
          name: try Hostname(vector["name"].raw), families: [vector["type"].family])
        return try plain.queries(for: question, time: 0)[0]
      }
      #expect(try query(to: "google").parameters["dns"] == vector["expected_base64url"].raw)
      let message = try query(to: "udp://192.0.2.53").message
      #expect(message.dropping(2) == vector["expected_hex"].decoded.dropping(2))
    }
  }

  @Test func replies() throws {
    for vector in try vectors("replies") {
      let (expected, id) = (vector["expect"], Comment(rawValue: vector["id"].word))
      do {
        let results = try results(of: vector)
        #expect(
          results.text
            == (expected["servers"].isNull ? expected["results"] : expected["servers"]).text, id)
      } catch let error as LookupError {
        #expect(name(of: error) == expected["error"].string, id)
        let action = error.triesNextServer ? "next-server" : "next-provider"
        #expect(action == expected["action"].string, id)
      }
    }
  }

  private func results(of vector: JSON) throws -> JSON {
    let reply = Reply(
      status: try #require(vector["http_status"].integer),
      age: vector["headers"]["age"].raw.wholeNumber ?? 0,
      body: vector["body"].bytes ?? vector["body_hex"].decoded)
    if vector["format"].word == "emas-ss" {
      let schedulingService = try #require(
        ProviderFixture("emas,account=1").provider.schedulingService)
      return JSON(try schedulingService.query.read(reply).map(\.address))
    }
    let families = try vector["types"].list().map(\.family)
    return .array(
      try vector["names"].list().flatMap { name in
        let fixture = try ProviderFixture(spec(for: vector), name: name.word, families: families)
        return try fixture.queries[0].read(reply).map { answer -> JSON in
          [
            "name": name, "type": JSON(answer.family == .v4 ? "A" : "AAAA"),
            "outcome": JSON(answer.outcome.rawValue), "addresses": JSON(answer.addresses),
            "ttl": JSON(answer.timeToLive),
          ]
        }
      })
  }

  private func spec(for vector: JSON) -> String {
    switch (vector["format"].word, vector["key_hex"].string ?? vector["key_text"].string) {
    case ("dns-message", _): return ReplyFormat.wire.spec
    case ("emas-v1", _): return ReplyFormat.emas1.spec
    case ("emas-v2", nil): return ReplyFormat.emas2.spec
    case ("emas-v2", let key?):
      let isCBC = JSON(parsing: vector["body"].raw)?["mode"].integer == 1
      return "emas,account=1,key=\(key),cipher=\(isCBC ? "cbc" : "gcm")"
    case ("tencent", nil): return ReplyFormat.tencent.spec
    case ("tencent", let key?): return "tencent,account=1,key=\(key),cipher=\(vector["alg"].word)"
    default: return ReplyFormat.json.spec
    }
  }

  private func name(of error: LookupError) -> String {
    switch error {
    case .httpStatus(let status): "http-\(status)"
    case .responseCode(let code): "rcode-\(code)"
    case .service(let code, _, _), .credentials(let code, _), .aboutName(let code, _): code
    case .truncated: "truncated"
    case .malformed: "malformed"
    case .undecryptable: "decrypt"
    default: error.description
    }
  }
}

extension JSON {
  fileprivate var word: String { string ?? "" }
  fileprivate var raw: Bytes { Bytes(word) }
  fileprivate var decoded: Bytes { Bytes(hex: raw) ?? "" }
  fileprivate var family: IPAddress.Family { word == "A" ? .v4 : .v6 }
}
