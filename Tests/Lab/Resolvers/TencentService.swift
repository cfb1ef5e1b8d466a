import Foundation

/// Tencent Cloud HTTPDNS.
package struct TencentService: Service {
  package enum Mode: CaseIterable, Sendable {
    case token, aes, des

    package var secret: String {
      switch self {
      case .token: "madeUpToken42"
      case .aes: "madeUpAESKey0123"
      case .des: "desKey42"
      }
    }
  }

  package static let account = "4321"

  package let needsTLS = false
  let mode: Mode

  private var cipher: Cipher? { mode == .aes ? .cbc : mode == .des ? .des : nil }

  package func spec(origin: String) -> String {
    let credentials = mode == .token ? "token=\(mode.secret)" : "key=\(mode.secret),cipher=\(mode)"
    return "tencent,account=\(Self.account),\(credentials),url=\(origin)"
  }

  package func respond(to request: Request, from zone: Zone, now: Int) -> Reply {
    guard request.path == "/d" else { return Reply(status: 404) }
    let query = request.query
    let isKnown =
      mode == .token
      ? query["token"] == mode.secret
      : query["id"] == Self.account && query["alg", default: "des"] == "\(mode)"
    // One SDK appends an expiry to the names.
    guard isKnown, let list = decrypt(query["dn"])?.split(separator: ";").first else {
      return Reply(status: 401)
    }
    let names = list.split(separator: ",").map(String.init)
    let types: [Zone.RecordType] =
      ["aaaa": [.aaaa], "addrs": [.a, .aaaa]][query["type", default: ""].lowercased()] ?? [.a]
    let lines = names.map { name in
      let families = types.map { type in
        let answer = zone.answer(name, type, subnet: decrypt(query["ip"]))
        guard !answer.addresses.isEmpty else { return "0" }
        return answer.addresses.joined(separator: ";")
          + (query["ttl"] == "1" ? ",\(answer.ttl)" : "")
      }
      return (query["query"] == "1" || names.count > 1 ? "\(name).:" : "")
        + families.joined(separator: "-") + (query["clientip"] == "1" ? "|127.0.0.1" : "")
    }
    let text = lines.joined(separator: "\n")
    return .text(cipher?.encrypt(Data(text), key: Data(mode.secret)).hex ?? text)
  }

  private func decrypt(_ parameter: String?) -> String? {
    guard let cipher else { return parameter }
    return parameter.flatMap(Data.init(hex:))
      .flatMap { cipher.decrypt($0, key: Data(mode.secret)) }
      .flatMap { String(data: $0, encoding: .ascii) }
  }
}

extension Service where Self == TencentService {
  package static func tencent(_ mode: TencentService.Mode = .token) -> TencentService {
    TencentService(mode: mode)
  }
}
