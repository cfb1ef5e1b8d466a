import Foundation

/// The JSON API of the public resolvers.
package struct JSONService: Service {
  package enum Dialect: CaseIterable, Sendable { case google, cloudflare, alibaba }

  package let needsTLS = true
  let dialect: Dialect

  private var path: String { dialect == .cloudflare ? "/dns-query" : "/resolve" }

  package func spec(origin: String) -> String { "json,url=\(origin)\(path)" }

  package func respond(to request: Request, from zone: Zone, now: Int) -> Reply {
    guard request.path == path else { return Reply(status: 404) }
    if dialect == .cloudflare, request["Accept"] != "application/dns-json" {
      return Reply(status: 415)
    }
    let types: [String: Zone.RecordType] = ["1": .a, "A": .a, "28": .aaaa, "AAAA": .aaaa]
    guard let name = request.query["name"], name.allSatisfy(\.isASCII),
      let type = types[request.query["type"]?.uppercased() ?? "A"]
    else { return .json(["error": "bad name or type"], status: 400) }

    let answer = zone.answer(name, type, subnet: request.query["edns_client_subnet"])
    func spelled(_ name: String) -> String {
      dialect == .cloudflare || name.hasSuffix(".") ? name : name + "."
    }
    func record(_ owner: String, _ type: Int, _ data: String) -> [String: Any] {
      ["name": spelled(owner), "type": type, "TTL": answer.ttl, "data": data]
    }
    let question: [String: Any] = ["name": spelled(name), "type": type.rawValue]
    var reply: [String: Any] = ["Status": answer.code, "TC": false, "RD": true, "RA": true]
    reply["Question"] = dialect == .alibaba ? question : [question]
    if dialect == .google, answer.usesSubnet {
      reply["edns_client_subnet"] = request.query["edns_client_subnet"]
    }
    let records =
      (answer.target.map { [record(name, 5, $0 + ".")] } ?? [])
      + answer.addresses.map { record(answer.target ?? name, type.rawValue, $0) }
    if !records.isEmpty { reply["Answer"] = records }
    if answer.addresses.isEmpty, answer.code != 2 {
      reply["Authority"] = [record("example", 6, "ns.example. lab.example. 1 1 1 1 \(answer.ttl)")]
    }
    return .json(reply)
  }
}

extension Service where Self == JSONService {
  package static func json(_ dialect: JSONService.Dialect = .google) -> JSONService {
    JSONService(dialect: dialect)
  }
}
