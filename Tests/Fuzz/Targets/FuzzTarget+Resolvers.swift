import Base
import TLS

@testable import HTTPDNS

extension FuzzTarget {
  static let dns = FuzzTarget(
    "dns",
    [
      (
        [
          wire(type: "0001", answers: 1, "c00c000100010000003c0004c0000201"),
          wire(
            type: "0001", answers: 2,
            "c00c000500010000003c00040162c00e" + "c027000100010000003c0004c0000201"),
          wire(
            type: "0001", authorities: 1,
            "c00e000600010000003c0018c00ec00e" + String(repeating: "00000100", count: 5)),
        ], reader("google")
      ),
      (
        [wire(type: "001c", answers: 1, "c00c001c00010000003c001020010db8\(zeros(11))01")],
        reader("google", [.v6])
      ),
    ])

  static let replies = FuzzTarget(
    "replies",
    [
      ([jsonReply, #"[1.5e3,-7,true,null,"\u001b\ud83d\ude00",{"":[]}]"#], readJSON),
      ([jsonReply, negativeJSONReply], reader("json,url=https://doh.example/resolve")),
      ([jsonReply], reader("alidns,account=1,key-id=2,secret=3")),
      (
        [#"{"host":"a.example","ips":["192.0.2.1"],"ipsv6":["2001:db8::1"],"ttl":60}"#],
        reader("emas,account=1,api=1", [.v4, .v6])
      ),
      (
        [#"{"code":"success","mode":0,"data":\#(emasData)}"#], reader("emas,account=1", [.v4, .v6])
      ),
      ([sealedEMAS(.aes128CBC)], reader("emas,account=1,cipher=cbc,key=\(key.hex)")),
      ([sealedEMAS(.aes128GCM)], reader("emas,account=1,cipher=gcm,key=\(key.hex)")),
      (["a.example.:192.0.2.1;192.0.2.2,60", "0"], reader("tencent,account=1,token=t")),
      (
        ["a.example.:192.0.2.1,60-2001:db8::1,60"], reader("tencent,account=1,token=t", [.v4, .v6])
      ),
      (
        [Bytes(seal("a.example.:192.0.2.1,60", .desECB).hex)],
        reader("tencent,account=1,key=\(key.taking(8))")
      ),
      ([#"{"code":"InvalidSignature"}"#], readRefusal),
      (
        [#"{"service_ip":["192.0.2.1"],"service_ip_port":[44300],"service_ipv6":["::1"]}"#],
        readSchedule
      ),
    ])

  static let specs = FuzzTarget(
    "specs",
    [
      (
        [
          "cloudflare,name=edge", "system", "udp://192.0.2.1:5353", "tcp://[2001:db8::1]",
          "tls://dns.example:853,address=192.0.2.1", "https://u:p@doh.example/q?a=b{?dns}",
          "json,url=https://doh.example/resolve", "alidns,account=1,key-id=2,secret=env:SECRET",
          "emas,account=1,secret=\(key.hex),key=\(key.hex),cipher=cbc,api=2",
          "tencent,account=1,key=file:~/key,cipher=des,url=http://192.0.2.1:80FILE:12345678\n",
          "hosts,file=hostsFILE:192.0.2.1 a.example\n",
        ], { try check(Resolver(spec: $0, environment: environment)) }
      ),
      (["https://doh.example/q,x", "doh.example"], { try check(Resolver(dohURL: $0)) }),
    ])
}

private let environment = Environment(["HOME": "/home/user", "SECRET": "hidden"])
private let key: Bytes = "0123456789abcdef"
private let jsonReply: Bytes = """
  {"Status":0,"TC":false,"Question":[{"name":"a.example.","type":1}],"Answer":[\
  {"name":"a.example.","type":5,"TTL":9,"data":"b.example."},\
  {"name":"b.example.","type":1,"TTL":60,"data":"192.0.2.1"}]}
  """
private let negativeJSONReply: Bytes = """
  {"Status":3,"Question":{"name":"a.example.","type":1},\
  "Authority":[{"name":"example.","type":6,"TTL":60,"data":"ns. admin. 1 2 3 4 5"}]}
  """
private let emasData: Bytes = """
  {"answers":[{"dn":"a.example","v4":{"ips":["192.0.2.1"],"ttl":60},\
  "v6":{"ips":[],"no_ip_code":"RRNotExist","ttl":60}}]}
  """

private func zeros(_ count: Int) -> String { String(repeating: "00", count: count) }

/// A reply about `a.example`, with its records in hexadecimal.
private func wire(type: String, answers: Int = 0, authorities: Int = 0, _ records: String) -> Bytes
{
  let header = "000081800001000\(answers)000\(authorities)0000"
  return Bytes(hex: "\(header)0161076578616d706c6500\(type)0001\(records)") ?? ""
}

private func seal(_ text: Bytes, _ cipher: Cipher) -> Bytes {
  cipher.seal(text, key: key.taking(cipher.keyLength), iv: key.taking(cipher.ivLength)) ?? ""
}

private func sealedEMAS(_ cipher: Cipher) -> Bytes {
  #"{"code":"success","mode":1,"data":"\#(seal(emasData, cipher).base64)"}"#
}

private func provider(_ spec: Bytes) throws -> any Provider {
  guard case .network(let provider) = try Resolver(spec: spec, environment: environment).kind else {
    throw Refusal()
  }
  return provider
}

private func reader(_ spec: Bytes, _ families: [IPAddress.Family] = [.v4], status: Int = 200)
  -> FuzzTarget.Reader
{
  let query = Result {
    try provider(spec).queries(
      for: Question(name: Hostname("a.example"), families: families), time: 1_700_000_000)[0]
  }
  return { body in
    for answer in try query.get().read(Reply(status: status, body: body)) {
      require(answer.addresses.count <= Answer.addressLimit, "addresses are limited")
      require(
        answer.addresses.allSatisfy { $0.isUnicast && $0.family == answer.family },
        "addresses are fit to pin")
      require(answer.addresses.isEmpty == (answer.outcome != .addresses), "the outcome fits")
      require((0...Int(Int32.max)).contains(answer.timeToLive ?? 0), "the TTL is in range")
    }
  }
}

private let refusalReaders = ["emas,account=1", "alidns,account=1,key-id=2,secret=3"].map {
  reader($0, status: 403)
}

@Sendable private func readRefusal(_ body: Bytes) {
  for read in refusalReaders { require((try? read(body)) == nil, "a 403 holds no answer") }
}

@Sendable private func readSchedule(_ body: Bytes) throws {
  let query = try accepted(provider("emas,account=1").schedulingService).query
  for server in try query.read(Reply(body: body)) {
    require(server.address.isUnicast && (1...65535).contains(server.port ?? 1), "it is a server")
  }
}

@Sendable private func readJSON(_ text: Bytes) throws {
  let line = try accepted(JSON(parsing: text)).text
  require(line.printable == line, "written JSON cannot steer a terminal")
  require(JSON(parsing: Bytes(line)) != nil, "written JSON parses")
}

private func check(_ resolver: Resolver) throws {
  for shown in [resolver.label, resolver.maskedSpec] {
    require(shown.printable == shown, "a resolver's name cannot steer a terminal")
  }
  guard case .network(let provider) = resolver.kind else { return }
  require((1...65535).contains(provider.endpoint.port), "the port is in range")
  let question = Question(name: try Hostname("a.example"), families: [.v4, .v6])
  for query in try provider.queries(for: question, time: 0)
  where [.http, .https].contains(provider.endpoint.scheme) {
    for line in [query.message] + query.headers {
      require(!line.includes("\n") && !line.includes("\r"), "a spec cannot add a header")
    }
  }
}
