import Base
import Testing

@testable import HTTPDNS

/// One provider and one question, with the queries that they give.
struct ProviderFixture {
  static let time = 1_700_000_000
  static let signingKey = "00112233445566778899aabbccddeeff"
  static let cipherKey = "ffeeddccbbaa99887766554433221100"

  let provider: any Provider
  let queries: [Query<[Answer]>]

  init(
    _ spec: String, name: String = "a.example", families: [IPAddress.Family] = [.v4],
    subnet: Bytes? = nil
  ) throws {
    provider = try #require(Resolver(spec: Bytes(spec), environment: Environment([:])).provider)
    let question = Question(
      name: try Hostname(Bytes(name)), families: families,
      clientSubnet: subnet.flatMap { Subnet($0) })
    queries = try provider.queries(for: question, time: Self.time)
  }

  /// The first query's parameters, still percent-encoded.
  var parameters: [Bytes: Bytes] { queries[0].parameters }

  func read(_ body: Bytes, status: Int = 200, age: Int = 0) throws(LookupError) -> [Answer] {
    try queries[0].read(Reply(status: status, age: age, body: body))
  }

  func isMalformed(_ body: Bytes) -> Bool {
    do { _ = try read(body) } catch { if case .malformed = error { return true } }
    return false
  }
}

extension Query {
  var parameters: [Bytes: Bytes] {
    let pairs = (message.cut(at: "?")?.after ?? "").fields("&").compactMap { $0.cut(at: "=") }
    return Dictionary(pairs.map { ($0.before, $0.after) }) { first, _ in first }
  }
}

extension Resolver {
  var provider: (any Provider)? { if case .network(let provider) = kind { provider } else { nil } }
}

/// Each format of reply, as an answer to the IPv4 question for `a.example`.
enum ReplyFormat: CaseIterable {
  case wire, json, emas1, emas2, tencent

  var spec: String {
    switch self {
    case .wire: "https://doh.example/dns-query"
    case .json: "json,url=https://doh.example/resolve"
    case .emas1: "emas,account=1,api=1"
    case .emas2: "emas,account=1"
    case .tencent: "tencent,account=1,token=t"
    }
  }

  func body(name: String = "a.example", _ addresses: [String] = ["192.0.2.1"], ttl: Int = 60)
    -> Bytes
  {
    let list = JSON.array(addresses.map(JSON.string)).text
    switch self {
    case .wire:
      let data = addresses.map { Bytes(IPAddress(Bytes($0))?.octets ?? [1]) }
      return Self.wire(name: name, records: data.map { (name, 1, $0) }, ttl: ttl)
    case .json:
      let records = addresses.map {
        #"{"name":"\#(name).","type":1,"TTL":\#(ttl),"data":"\#($0)"}"#
      }
      let answer = records.joined(separator: ",")
      return #"{"Status":0,"Question":[{"name":"\#(name).","type":1}],"Answer":[\#(answer)]}"#
    case .emas1: return #"{"host":"\#(name)","ips":\#(list),"ttl":\#(ttl)}"#
    case .emas2:
      let answer = #"{"dn":"\#(name)","v4":{"ips":\#(list),"ttl":\#(ttl)}}"#
      return #"{"code":"success","mode":0,"data":{"answers":[\#(answer)]}}"#
    case .tencent: return "\(name).:\(addresses.joined(separator: ";")),\(ttl)"
    }
  }

  static func wire(
    name: String = "a.example", records: [(owner: String, type: Int, data: Bytes)], ttl: Int = 60
  ) -> Bytes {
    func words(_ values: Int...) -> Bytes {
      Bytes(values.flatMap { [UInt8(truncatingIfNeeded: $0 >> 8), UInt8(truncatingIfNeeded: $0)] })
    }
    var message = words(0, 0x8180, 1, records.count, 0, 0) + labels(name) + words(1, 1)
    for (owner, type, data) in records {
      message += labels(owner) + words(type, 1, ttl >> 16, ttl, data.count) + data
    }
    return message
  }

  static func labels(_ name: String) -> Bytes {
    Bytes(Bytes(name).fields(".").flatMap { [UInt8($0.count)] + $0.array } + [0])
  }
}
