import Base
import TLS

/// Alibaba's EMAS HTTPDNS.
struct EMASProvider: Provider {
  enum API: Sendable {
    case version1
    case version2(signingKey: Bytes?, Encryption?)
  }

  /// How long a signed lookup stays good, in seconds.
  private static let validity = 600

  let endpoint: Endpoint
  let headers: [Bytes]
  let account: Bytes
  let secret: Bytes?
  let api: API
  /// `nil` if the user named the endpoint, which leaves nothing to schedule.
  let region: EMASRegion?

  var signsWithTime: Bool { secret != nil }

  var schedulingService: SchedulingService? {
    region.map {
      SchedulingService(endpoint: endpoint, lifetime: 8 * 3600, query: schedulingQuery(region: $0))
    }
  }

  func queries(for question: Question, time: Int) throws(LookupError) -> [Query<[Answer]>] {
    let families = IPAddress.Family.allCases.filter(question.families.contains)
      .map { $0 == .v4 ? "4" : "6" as Bytes }.joined(by: ",")
    let expiry: Bytes = "\(time &+ Self.validity)"
    let name = question.name.bytes
    switch api {
    case .version1:
      let parameters: [RequestTarget.Parameter] =
        [("host", name), ("query", families), ("ip", question.clientAddress)]
        + (try signing(name, expiry: expiry))
      return [
        target(secret == nil ? "d" : "sign_d").query(parameters) { reply throws(LookupError) in
          try EMASReply(reply).version1Answers(to: question)
        }
      ]
    case .version2(let signingKey, let encryption):
      let inner = [("dn", name), ("q", families), ("cip", question.clientAddress)]
      var parameters: [RequestTarget.Parameter] = [("id", account), ("v", "1.0"), ("exp", expiry)]
      parameters += try Self.enclosing(inner, in: encryption)
      if let signingKey {
        parameters.append(("s", try Self.signature(of: parameters, key: signingKey)))
      }
      return [
        RequestTarget(path: "/v2/d", headers: headers).query(parameters) {
          reply throws(LookupError) in
          try EMASReply(reply).version2Answers(to: question, encryption: encryption)
        }
      ]
    }
  }

  /// The signature of version 1.
  static func signature(of subject: Bytes, secret: Bytes, expiry: Bytes) throws(LookupError)
    -> Bytes
  {
    guard let digest = ("\(subject)-\(secret)-\(expiry)" as Bytes).md5 else {
      throw .unavailable("MD5")
    }
    return Bytes(digest.hex)
  }

  /// The signature of version 2.
  static func signature(of parameters: [RequestTarget.Parameter], key: Bytes) throws(LookupError)
    -> Bytes
  {
    let pairs = parameters.sorted { $0.name < $1.name }.compactMap { name, value -> Bytes? in
      value.map { "\(name)=\($0)" }
    }
    guard let digest = pairs.joined(by: "&").hmacSHA256(key: key) else {
      throw .unavailable("HMAC-SHA256")
    }
    return Bytes(digest.hex)
  }

  private static func enclosing(_ inner: [RequestTarget.Parameter], in encryption: Encryption?)
    throws(LookupError) -> [RequestTarget.Parameter]
  {
    guard let encryption else { return [("m", "0")] + inner }
    let object = JSON.object(
      inner.compactMap { name, value in value.map { (name, .string($0.string)) } })
    let mode: Bytes = encryption.cipher == .aes128CBC ? "1" : "2"
    return [("m", mode), ("enc", try encryption.seal(Bytes(object.text)))]
  }

  /// It is unsigned, as in most of the vendor's SDKs, which disagree on the time to sign.
  private func schedulingQuery(region: EMASRegion) -> Query<[Endpoint.Server]> {
    Query(message: target("ss").message([("region", Bytes(region.rawValue))]), headers: headers) {
      reply throws(LookupError) in try EMASReply(reply).servers()
    }
  }

  private func signing(_ subject: Bytes, expiry: Bytes) throws(LookupError)
    -> [RequestTarget.Parameter]
  {
    guard let secret else { return [] }
    return [("t", expiry), ("s", try Self.signature(of: subject, secret: secret, expiry: expiry))]
  }

  private func target(_ call: String) -> RequestTarget {
    RequestTarget(path: "/\(account.percentEncoded)/\(call)", headers: headers)
  }
}

extension EMASProvider.API {
  fileprivate init(_ spec: Spec) throws(Failure) {
    if try spec.choice("api", among: [("1", 1), ("2", 2)]) == 1 {
      try spec.refuse(["key", "cipher"], because: "api=1 has no encryption")
      self = .version1
      return
    }
    let signingKey = spec["secret"].flatMap(Bytes.init(hex:))
    guard spec["secret"] == nil || signingKey != nil else {
      throw spec.usageError("secret= must be pairs of hexadecimal digits, unless api=1")
    }
    guard let digits = spec["key"] else {
      try spec.refuse(["cipher"], because: "there is no key=")
      self = .version2(signingKey: signingKey, nil)
      return
    }
    let ciphers: [(String, Cipher)] = [("gcm", .aes128GCM), ("cbc", .aes128CBC)]
    let cipher = try spec.choice("cipher", among: ciphers) ?? .aes128GCM
    guard let key = Bytes(hex: digits), key.count == cipher.keyLength else {
      throw spec.usageError("key= must be \(2 * cipher.keyLength) hexadecimal digits")
    }
    self = .version2(signingKey: signingKey, Encryption(cipher: cipher, key: key))
  }
}

extension Service {
  static let emas = Service(
    name: "emas", fields: ["account", "api", "cipher", "region"] + networkFields,
    secrets: ["secret", "key"]
  ) { spec throws(Failure) in
    let schedules = spec["url"] == nil
    if !schedules { try spec.refuse(["region"], because: "url= skips scheduling") }
    let regions = EMASRegion.allCases.map { ($0.rawValue, $0) }
    let region = try spec.choice("region", among: regions) ?? .cn
    let location = try spec.location(ServiceLocation(endpoint: region.endpoint, path: "/"))
    return .network(
      try EMASProvider(
        endpoint: location.endpoint, headers: location.target.headers,
        account: spec.required("account"),
        secret: spec["secret"], api: .init(spec), region: schedules ? region : nil))
  }
}
