import Base

/// The numbers of the DNS record types that matter here.
enum RecordType: Int {
  case a = 1
  case cname = 5
  case soa = 6
  case aaaa = 28

  init(_ family: IPAddress.Family) { self = family == .v4 ? .a : .aaaa }
}

/// The records of one DNS reply, whether it came as JSON or in wire format.
struct RecordSet {
  struct Record {
    enum Content {
      /// `nil` if the data is no address.
      case address(IPAddress?)
      case alias(Bytes)
      case startOfAuthority(minimum: Int)
      case other
    }

    /// As `canonicalName` gives it, and so is an alias.
    var owner: Bytes
    var timeToLive: Int?
    var content: Content
  }

  static let aliasLimit = 16

  var isNXDomain: Bool
  var answers: [Record]
  var authorities: [Record]

  /// Whether a response code is NXDOMAIN. Throws for one that says nothing of the name.
  static func isNXDomain(code: Int) throws(LookupError) -> Bool {
    guard code == 0 || code == 3 else { throw .responseCode(code) }
    return code == 3
  }

  /// Follows CNAMEs from `name`. The TTL is the smallest along the way.
  func answer(for name: Hostname, family: IPAddress.Family) throws(LookupError) -> Answer {
    let asked = name.bytes
    guard answers.isEmpty || answers.contains(where: { $0.owner == asked }) else {
      throw .otherQuestion
    }
    var owner = asked
    var lifetimes = [Int?]()
    while let (target, lifetime) = alias(of: owner) {
      guard lifetimes.count < Self.aliasLimit else {
        throw .malformed("its CNAMEs loop, or are more than \(Self.aliasLimit)")
      }
      owner = target
      lifetimes.append(lifetime)
    }
    var listed: [IPAddress?] = []
    for record in answers where record.owner == owner && !isNXDomain {
      guard case .address(let address) = record.content else { continue }
      listed.append(address)
      lifetimes.append(record.timeToLive)
    }
    if listed.isEmpty {
      // RFC 2308, section 5: without an SOA, a negative answer has no lifetime.
      lifetimes = negativeLifetime.map { lifetimes + [$0] } ?? []
    }
    return try Answer(
      listed: listed, family: family, absence: isNXDomain ? .nxdomain : .nodata,
      timeToLive: lifetimes.compactMap { $0 }.min())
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
