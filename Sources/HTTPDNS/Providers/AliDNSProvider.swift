import Base
import TLS

/// Alibaba Public DNS with an account: the JSON API, signed.
struct AliDNSProvider: Provider {
  let api: JSONProvider
  let account: Bytes
  let keyID: Bytes
  let secret: Bytes

  var endpoint: Endpoint { api.endpoint }
  var signsWithTime: Bool { true }

  func queries(for question: Question, time: Int) -> [Query<[Answer]>] {
    let signature = signature(name: question.name.bytes, time: time)
    return api.queries(
      for: question,
      adding: [("uid", account), ("ak", keyID), ("ts", "\(time)"), ("key", signature)])
  }

  func signature(name: Bytes, time: Int) -> Bytes {
    Bytes(SHA256.digest("\(account)\(secret)\(time)\(name)\(keyID)").hex)
  }
}

extension Service {
  /// Without credentials it is the public preset.
  static let alidns = Service(
    name: "alidns", fields: ["account", "key-id"] + dohFields, secrets: ["secret"]
  ) { spec throws(Failure) in
    guard ["account", "key-id", "secret"].contains(where: { spec[$0] != nil }) else {
      return .network(try Preset.alidns.provider(spec))
    }
    try spec.refuse(["method"], because: "an account uses the JSON API")
    let location = try spec.location(
      ServiceLocation(endpoint: Preset.alidns.endpoint, path: "/resolve"))
    return .network(
      try AliDNSProvider(
        api: JSONProvider(endpoint: location.endpoint, target: location.target),
        account: spec.required("account"), keyID: spec.required("key-id"),
        secret: spec.required("secret")))
  }
}
