import Base

/// The numbers of the DNS record types that matter here.
enum RecordType: Int {
  case a = 1
  case nameServer = 2
  case cname = 5
  case soa = 6
  case aaaa = 28
  case options = 41

  init(_ family: IPAddress.Family) { self = family == .v4 ? .a : .aaaa }
}

enum EDNSOption: Int {
  case clientSubnet = 8
  case extendedError = 15
}

/// The records of one DNS reply, whether it came as JSON or in wire format.
struct RecordSet {
  struct Record {
    enum Content {
      /// `nil` if the data is no address.
      case address(IPAddress?)
      case alias(Bytes)
      case startOfAuthority(minimum: Int)
      case nameServer
      /// The OPT record of EDNS: the response code's upper bits, any extended errors, and any client subnet.
      case options(ReplyStatus, clientSubnet: Bytes?)
      case other
    }

    /// As `canonicalName` gives it, and so is an alias.
    var owner: Bytes
    var timeToLive: Int?
    var content: Content
  }

  static let aliasLimit = 16
  private static let nameLimit = 253

  var status: ReplyStatus
  var answers: [Record]
  var authorities: [Record]
  /// The value of that EDNS option, in a reply in wire format.
  var clientSubnet: Bytes?

  /// Follows CNAMEs from `name`. The TTL is the smallest along the way.
  func answer(for name: Hostname, family: IPAddress.Family) throws(LookupError) -> Answer {
    // Any address in such a reply is that of the filter's own page.
    if let reason = status.blockReason {
      var answer = Answer(family: family, outcome: .blocked, timeToLive: nil, detail: reason)
      for case .address(let address?) in answers.map(\.content) where address.isUnspecified {
        answer.nullAddress = address
      }
      return answer
    }
    let asked = name.bytes
    guard answers.isEmpty || answers.contains(where: { $0.owner == asked }) else {
      throw .otherQuestion
    }
    var owner = asked
    var aliases: [String] = []
    var lifetimes = [Int?]()
    while let (target, lifetime) = alias(of: owner) {
      guard aliases.count < Self.aliasLimit else {
        throw .malformed("its CNAMEs loop, or are more than \(Self.aliasLimit)")
      }
      owner = target
      aliases.append(target.taking(Self.nameLimit).string)
      lifetimes.append(lifetime)
    }
    var listed: [IPAddress?] = []
    for record in answers where record.owner == owner && !status.isNXDomain {
      guard case .address(let address) = record.content else { continue }
      listed.append(address)
      lifetimes.append(record.timeToLive)
    }
    if listed.isEmpty {
      // RFC 2308, section 5: without an SOA, a negative answer has no lifetime.
      lifetimes = negativeLifetime.map { lifetimes + [$0] } ?? []
    }
    let absence = absence(after: aliases)
    var answer = try Answer(
      listed: listed, family: family, absence: absence.outcome,
      timeToLive: lifetimes.compactMap { $0 }.min())
    answer.aliases = aliases
    if listed.isEmpty { answer.detail = absence.detail }
    return answer
  }

  /// What it means that the reply lists no address.
  private func absence(after aliases: [String]) -> (outcome: Answer.Outcome, detail: String?) {
    // The name exists. Another resolver may follow the CNAME further, or to another target.
    if let target = aliases.last { return (.empty, "its CNAME \(target) leads to none") }
    if status.isNXDomain { return (.nxdomain, nil) }
    // RFC 2308, section 2.2: name servers without an SOA are a referral.
    let namesServers = authorities.contains {
      if case .nameServer = $0.content { true } else { false }
    }
    guard namesServers, negativeLifetime == nil else { return (.nodata, nil) }
    return (.empty, "a referral: the server does not recurse")
  }

  private func alias(of owner: Bytes) -> (target: Bytes, timeToLive: Int?)? {
    for record in answers where record.owner == owner {
      if case .alias(let target) = record.content { return (target, record.timeToLive) }
    }
    return nil
  }

  private var negativeLifetime: Int? {
    for record in authorities {
      if case .startOfAuthority(let minimum) = record.content {
        return min(minimum, record.timeToLive ?? minimum)
      }
    }
    return nil
  }
}
