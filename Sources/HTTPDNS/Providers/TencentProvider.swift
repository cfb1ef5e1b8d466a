import Base
import TLS

/// Tencent Cloud HTTPDNS: a token over HTTPS, or AES or DES over plain HTTP.
struct TencentProvider: Provider {
  let endpoint: Endpoint
  let target: RequestTarget
  let account: Bytes
  let token: Bytes?
  let encryption: Encryption?

  func queries(for question: Question, time: Int) throws(LookupError) -> [Query<[Answer]>] {
    // The reply lists IPv4 first, whatever order was asked for.
    let families = IPAddress.Family.allCases.filter(question.families.contains)
    let type: Bytes? = families == [.v4] ? nil : families == [.v6] ? "aaaa" : "addrs"
    let algorithm: Bytes? = encryption.map { $0.cipher == .desECB ? "des" : "aes" }
    let parameters: [RequestTarget.Parameter] = [
      ("dn", try sealed(question.name.bytes)), ("id", account), ("token", token),
      ("alg", algorithm), ("type", type), ("ip", try sealed(question.clientAddress)),
      ("ttl", "1"), ("query", "1"),
    ]
    return [
      target.query(parameters) { reply throws(LookupError) in
        let parts = try Self.records(for: question.name, in: opened(reply.content())).fields("-")
        guard parts.count <= families.count else { throw .malformed("not a list of addresses") }
        return try families.indices.map { index throws(LookupError) in
          try Self.answer(index < parts.count ? parts[index] : "", family: families[index])
        }
      }
    ]
  }

  private func sealed(_ text: Bytes?) throws(LookupError) -> Bytes? {
    guard let text, let encryption else { return text }
    return try encryption.seal(text)
  }

  private func opened(_ body: Bytes) throws(LookupError) -> Bytes {
    guard let encryption, !body.trimmed.isEmpty else { return body }
    guard let sealed = Bytes(hex: body.trimmed) else { throw .undecryptable }
    return try encryption.open(sealed)
  }

  /// Takes the records for `name` from lines of the form `[name.:]records[|client]`.
  private static func records(for name: Hostname, in text: Bytes) throws(LookupError) -> Bytes {
    let lines = text.trimmed.fields("\n").map { $0.upTo("|").trimmed }
    for line in lines {
      if let (owner, records) = line.cut(at: ".:") {
        if name.matches(owner) { return records }
      } else if name.matches(line) {
        return ""
      } else if lines.count == 1 {
        return line
      }
    }
    throw .otherQuestion
  }

  /// Reads `address[;address...][,ttl]`, where `0` stands for no address.
  private static func answer(_ text: Bytes, family: IPAddress.Family) throws(LookupError) -> Answer
  {
    let list = text.upTo(",")
    let lifetime = text.cut(at: ",")?.after
    guard lifetime == nil || lifetime?.wholeNumber != nil else {
      throw .malformed("its TTL is not a number")
    }
    let entries = list == "0" ? [] : list.fields(";").filter { !$0.isEmpty }
    return try Answer(
      listed: entries.map { IPAddress($0) }, family: family, timeToLive: lifetime?.wholeNumber)
  }
}

extension Service {
  static let tencent = Service(
    name: "tencent", fields: ["account", "cipher"] + networkFields, secrets: ["token", "key"],
    hasSeveralAddresses: true
  ) { spec throws(Failure) in
    var endpoint = Endpoint(scheme: .https, host: "119.29.29.99", port: 443)
    var encryption: Encryption?
    if spec["token"] != nil {
      try spec.refuse(["key", "cipher"], because: "token= is given")
    } else if let key = spec["key"] {
      let named = try spec.choice("cipher", among: [("aes", Cipher.aes128CBC), ("des", .desECB)])
      let cipher = named ?? (key.count == Cipher.desECB.keyLength ? .desECB : .aes128CBC)
      guard key.count == cipher.keyLength else {
        throw spec.usageError("key= must be 16 characters for cipher=aes, or 8 for cipher=des")
      }
      encryption = Encryption(cipher: cipher, key: key)
      endpoint = Endpoint(scheme: .http, host: "119.29.29.98", port: 80)
    } else {
      throw spec.usageError("token= or key= is missing")
    }
    let location = try spec.location(ServiceLocation(endpoint: endpoint, path: "/d"))
    return .network(
      TencentProvider(
        endpoint: location.endpoint, target: location.target, account: try spec.required("account"),
        token: spec["token"], encryption: encryption))
  }
}
