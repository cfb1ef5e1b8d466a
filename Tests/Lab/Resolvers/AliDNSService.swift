import Foundation

/// Alibaba Public DNS with an account. The real tolerance for `ts` is not published.
package struct AliDNSService: Service {
  package static let (account, keyID, secret) = ("9999", "9999_testak", "madeUpSecret0123")

  package let needsTLS = false

  package func spec(origin: String) -> String {
    "alidns,account=\(Self.account),key-id=\(Self.keyID),secret=\(Self.secret),url=\(origin)"
  }

  package func respond(to request: Request, from zone: Zone, now: Int) -> Reply {
    let query = request.query
    guard let name = query["name"], query["type"] != nil,
      let time = query["ts"].flatMap({ Int($0) })
    else { return .json(["code": "UrlParameterError"], status: 400) }
    let signed = "\(Self.account)\(Self.secret)\(time)\(name)\(Self.keyID)"
    guard query["uid"] == Self.account, query["ak"] == Self.keyID,
      query["key"] == Crypto.digest("SHA256", Data(signed)).hex,
      (now - 600...now + 600).contains(time)
    else { return .json(["code": "NoPermission"], status: 401) }
    return JSONService(dialect: .alibaba).respond(to: request, from: zone, now: now)
  }
}

extension Service where Self == AliDNSService {
  package static var alidns: AliDNSService { AliDNSService() }
}
