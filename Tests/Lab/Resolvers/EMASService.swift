import Foundation

/// Alibaba EMAS HTTPDNS. It insists on the API version, signing and cipher that it was made with.
package struct EMASService: Service {
  package static let account = "100000"
  package static let secret = "00112233445566778899aabbccddeeff"
  package static let key = "0f1e2d3c4b5a69788796a5b4c3d2e1f0"
  /// The name that the service's certificate is for, at any address.
  package static let certificateName = "resolvers.httpdns.aliyuncs.com"

  private struct Refusal: Error {
    let code: String
  }

  package let needsTLS = false
  let api: Int
  let isSigned: Bool
  let cipher: Cipher?
  /// Where the scheduling call sends clients.
  let schedule: [(address: String, port: Int)]

  package func spec(origin: String) -> String {
    "emas,account=\(Self.account),api=\(api)" + (isSigned ? ",secret=\(Self.secret)" : "")
      + (cipher.map { ",key=\(Self.key),cipher=\($0)" } ?? "") + ",url=\(origin)"
  }

  package func respond(to request: Request, from zone: Zone, now: Int) -> Reply {
    let (path, query) = (request.path.split(separator: "/").map(String.init), request.query)
    guard path.count == 2 else { return Reply(status: 404) }
    do throws(Refusal) {
      try require((path[0] == "v2" ? query["id"] : path[0]) == Self.account, "AccountNotExists")
      switch (api, path[0] == "v2", path[1]) {
      case (_, false, "ss"): return .json(try servers(query))
      case (2, true, "d"): return .json(try version2(query, zone, now))
      case (1, false, "d"), (1, false, "resolve"), (1, false, "sign_d"), (1, false, "sign_resolve"):
        return .json(try version1(path[1], query, zone, now))
      default: return Reply(status: 404)
      }
    } catch {
      return .json(["code": error.code], status: 403)
    }
  }

  private func servers(_ query: [String: String]) throws(Refusal) -> [String: Any] {
    let regions = ["cn", "hk", "sg", "de", "us", "global"]
    try require(regions.contains(query["region"] ?? "cn"), "MissingArgument")
    return ["service_ip": schedule.map(\.address), "service_ip_port": schedule.map(\.port)]
  }

  private func version1(_ call: String, _ query: [String: String], _ zone: Zone, _ now: Int)
    throws(Refusal) -> [String: Any]
  {
    if call.hasPrefix("sign_") {
      try require(query["s"] == md5(query["host"] ?? "", query["t"] ?? ""), "InvalidSignature")
      try check(expiry: query["t"], now)
    } else {
      try require(!isSigned, "UnsignedInterfaceDisabled")
    }
    try require(query["ip"].map { Endpoint.bytes(of: $0) != nil } ?? true, "MissingArgument")
    let isBatch = call.hasSuffix("resolve")
    let entries = try names(query["host"], limit: isBatch ? 5 : 1).map { name in
      var entry: [String: Any] = ["host": name]
      for type in types(query["query"]) {
        let answer = zone.answer(name, type, subnet: query["ip"])
        entry[type == .a ? "ips" : "ipsv6"] = answer.addresses
        (entry["ttl"], entry["origin_ttl"]) = (answer.ttl, answer.ttl * 2)
      }
      return entry
    }
    return isBatch ? ["dns": entries] : entries[0]
  }

  private func version2(_ query: [String: String], _ zone: Zone, _ now: Int) throws(Refusal)
    -> [String: Any]
  {
    if isSigned {
      try require(query["s"] != nil, "UnsignedInterfaceDisabled")
      let signed = query.filter { !["s", "sid", "sdk", "net"].contains($0.key) && $0.value != "" }
      let text = signed.sorted { $0.key < $1.key }.map { "\($0.key)=\($0.value)" }
      let signature = Crypto.hmacSHA256(
        Data(text.joined(separator: "&")), key: Data(hex: Self.secret) ?? Data())
      try require(query["s"] == signature.hex, "InvalidSignature")
      try check(expiry: query["exp"], now)
    }
    let mode = cipher == nil ? 0 : cipher == .cbc ? 1 : 2
    try require(query["m"] == String(mode) && query["v"] == "1.0", "MissingArgument")
    let key = Data(hex: Self.key) ?? Data()
    var inner = query
    if let cipher {
      let plain = query["enc"].flatMap(Data.init(hex:)).flatMap { cipher.decrypt($0, key: key) }
      inner = plain.flatMap { try? JSONDecoder().decode([String: String].self, from: $0) } ?? [:]
    }
    let answers = try names(inner["dn"], limit: 5).map { name in
      var entry: [String: Any] = ["dn": name]
      for type in types(inner["q"]) {
        let answer = zone.answer(name, type, subnet: inner["cip"] ?? query["cip"])
        var family: [String: Any] = ["ips": answer.addresses, "ttl": answer.ttl]
        if answer.addresses.isEmpty {
          family["no_ip_code"] = [0: "RRNotExist", 3: "DomainNotExist"][answer.code] ?? "Unknown"
        }
        entry[type == .a ? "v4" : "v6"] = family
      }
      return entry
    }
    let data = ["answers": answers]
    let sealed = cipher?.encrypt(Data(json: data), key: key).base64EncodedString()
    return ["code": "success", "mode": mode, "data": sealed.map { $0 as Any } ?? data]
  }

  private func names(_ list: String?, limit: Int) throws(Refusal) -> [String] {
    let names = (list ?? "").split(separator: ",").map(String.init)
    try require(!names.isEmpty, "MissingArgument")
    try require(names.count <= limit, "TooManyHosts")
    return names
  }

  private func types(_ list: String?) -> [Zone.RecordType] {
    (list ?? "4").split(separator: ",").compactMap { ["4": .a, "6": .aaaa][$0] }
  }

  private func check(expiry: String?, _ now: Int) throws(Refusal) {
    let expiry = expiry.flatMap { Int($0) } ?? 0
    try require(expiry >= now, "SignatureExpired")
    try require(expiry <= now + 86400, "InvalidDuration")
  }

  private func md5(_ subject: String, _ time: String) -> String {
    Crypto.digest("MD5", Data("\(subject)-\(Self.secret)-\(time)")).hex
  }

  private func require(_ condition: Bool, _ code: String) throws(Refusal) {
    if !condition { throw Refusal(code: code) }
  }
}

extension Service where Self == EMASService {
  package static func emas(
    api: Int = 2, signed: Bool = true, cipher: Cipher? = nil,
    schedule: [(address: String, port: Int)] = []
  ) -> EMASService {
    EMASService(api: api, isSigned: signed, cipher: cipher, schedule: schedule)
  }
}
