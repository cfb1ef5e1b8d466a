import Base
import TLS

/// A reply of Alibaba's EMAS HTTPDNS that reports no error.
struct EMASReply {
  private let json: JSON

  init(_ reply: Reply) throws(LookupError) {
    // The code in the body is more specific than the HTTP status, except for a rate limit.
    if reply.status != 429, reply.body.count <= Reply.sizeLimit,
      let code = JSON(parsing: reply.body)?["code"].string, code != "success"
    {
      throw Self.error(code: code)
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
      let absence: Answer.Outcome =
        switch part["no_ip_code"].string {
        case "RRNotExist": .nodata
        case "DomainNotExist": .nxdomain
        default: .empty
        }
      return try Answer(
        listed: part["ips"].listedAddresses(), family: family, absence: absence,
        timeToLive: part["ttl"].integer)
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
    func final(_ meaning: String) -> LookupError {
      .service(code: code, meaning: meaning, triesNextServer: false)
    }
    switch code {
    case "InvalidAccount", "AccountNotExists": return final("credentials rejected: check account=")
    case "InvalidSignature": return final("credentials rejected: check secret=")
    case "UnsignedInterfaceDisabled": return final("credentials rejected: secret= is required")
    case "SignatureExpired", "InvalidDuration", "InvalidTimestamp":
      return final("the signature's time was rejected: check the clock")
    case "InvalidHost": return final("the name was rejected")
    case "ServiceLevelDeny":
      return .service(code: code, meaning: "not a server for this account", triesNextServer: true)
    default:
      // Only a plain word is shown, since other text could echo the signed request.
      let isWord = (1...40).contains(code.utf8.count) && code.utf8.allSatisfy(\.isLetter)
      return .service(
        code: isWord ? code : "unknown code", meaning: "service error", triesNextServer: true)
    }
  }
}
