import Base
import TLS

/// A reply of Alibaba's EMAS HTTPDNS that reports no error.
struct EMASReply {
  private let json: JSON

  init(_ reply: Reply) throws(LookupError) {
    if let code = reply.vendorCode, code != "success" {
      let error = Self.error(code: code)
      // The code is more specific than the HTTP status, except for a rate limit.
      if reply.status != 429 || !error.countsAgainstResolver { throw error }
    }
    json = try reply.json()
  }

  /// The scheduling call's list.
  func servers() throws(LookupError) -> [Endpoint.Server] {
    guard json["service_status"].string != "disable" else {
      throw .service(code: "disabled", meaning: "the service is off", triesNextServer: false)
    }
    var servers: [Endpoint.Server] = []
    for list in ["service_ip", "service_ipv6"] {
      let ports = try json[list + "_port"].list()
      for (index, address) in try json[list].listedAddresses().enumerated() {
        guard let address, address.isUnicast else { continue }
        let port = index < ports.count ? ports[index].integer : nil
        servers.append(
          .init(address: address, port: port.flatMap { (1...65535).contains($0) ? $0 : nil }))
      }
    }
    guard (1...Answer.addressLimit).contains(servers.count) else {
      throw .malformed("it lists no server, or more than \(Answer.addressLimit)")
    }
    return servers.uniqued
  }

  func version1Answers(to question: Question) throws(LookupError) -> [Answer] {
    let entries = try Self.entries(json["dns"].array ?? [json], naming: question.name, in: "host")
    return try question.families.map { family throws(LookupError) in
      // IPv6 comes either in `ipsv6`, or in `ips` of an entry with a type of its own.
      let typed = entries.first { $0["type"].integer == RecordType(family).rawValue }
      let entry = typed ?? entries.first { $0["type"].isNull || family == .v6 } ?? .null
      let list = entry[family == .v4 || (typed != nil && entry["ipsv6"].isNull) ? "ips" : "ipsv6"]
      return try Answer(
        listed: list.listedAddresses(), family: family, timeToLive: entry["ttl"].integer)
    }
  }

  /// With `encryption`, a reply in the clear is refused: anyone on the way could have written it.
  func version2Answers(to question: Question, encryption: Encryption?) throws(LookupError)
    -> [Answer]
  {
    var data = json["data"]
    if let encryption {
      guard let sealed = data.bytes.flatMap(Bytes.init(base64:)),
        let opened = JSON(parsing: try encryption.open(sealed))
      else { throw .undecryptable }
      data = opened
    }
    let entries = try Self.entries(data["answers"].list(), naming: question.name, in: "dn")
    return try question.families.map { family throws(LookupError) in
      let part = entries.map { $0[family == .v4 ? "v4" : "v6"] }.first { !$0.isNull } ?? .null
      let code = part["no_ip_code"].string
      let absence: Answer.Outcome =
        switch code {
        case "RRNotExist": .nodata
        case "DomainNotExist": .nxdomain
        default: .empty
        }
      var answer = try Answer(
        listed: part["ips"].listedAddresses(), family: family, absence: absence,
        timeToLive: part["ttl"].integer)
      if answer.outcome == absence { answer.detail = code.map(Self.shown) }
      return answer
    }
  }

  private static func entries(_ all: [JSON], naming name: Hostname, in key: String)
    throws(LookupError) -> [JSON]
  {
    let entries = all.filter { $0[key].bytes.map(name.matches) == true }
    guard !entries.isEmpty else { throw .otherQuestion }
    return entries
  }

  private static func error(code: String) -> LookupError {
    switch code {
    case "InvalidAccount", "AccountNotExists": .credentials(code: code, advice: "check account=")
    case "InvalidSignature": .credentials(code: code, advice: "check secret=")
    case "UnsignedInterfaceDisabled": .credentials(code: code, advice: "secret= is required")
    case "SignatureExpired", "InvalidDuration", "InvalidTimestamp":
      .service(
        code: code, meaning: "the signature's time was rejected: check the clock",
        triesNextServer: false)
    case "InvalidHost": .aboutName(code: code, meaning: "the name was rejected")
    case "NonWhitelistDomain": .aboutName(code: code, meaning: "the account does not list the name")
    case "DomainNotExist", "RRNotExist", "AuthDNSTimeout":
      .aboutName(code: code, meaning: "no address for the name")
    case "ServiceLevelDeny":
      .service(code: code, meaning: "not a server for this account", triesNextServer: true)
    default: .service(code: shown(code), meaning: "service error", triesNextServer: true)
    }
  }

  /// Only a plain word is shown, since other text could echo the signed request.
  private static func shown(_ code: String) -> String {
    (1...40).contains(code.utf8.count) && code.utf8.allSatisfy(\.isLetter) ? code : "unknown code"
  }
}
