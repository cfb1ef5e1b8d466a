import Base

extension Answer {
  /// The largest TTL that DNS allows (RFC 2181, section 8).
  static let largestValidTimeToLive = Int(Int32.max)

  /// Makes an answer of what a server listed, where `nil` is an entry that is no address.
  /// `absence` is the outcome of an empty list.
  init(
    listed: [IPAddress?], family: IPAddress.Family, absence: Outcome = .empty, timeToLive: Int?
  ) throws(LookupError) {
    guard listed.count <= Self.addressLimit else {
      throw .malformed("more than \(Self.addressLimit) addresses")
    }
    if let first = listed.first ?? nil, listed.allSatisfy({ $0?.isUnspecified == true }) {
      self.init(family: family, outcome: .blocked, timeToLive: nil, detail: "it answers \(first)")
      nullAddress = first
      return
    }
    let usable = listed.compactMap { $0 }.filter { $0.family == family && $0.isUnicast }
    guard listed.isEmpty || !usable.isEmpty else { throw .malformed("no usable address") }
    self.init(
      family: family, outcome: listed.isEmpty ? absence : .addresses, addresses: usable.uniqued,
      timeToLive: timeToLive.map { min(max($0, 0), Self.largestValidTimeToLive) })
  }

  /// The answer after `age` seconds in an HTTP cache (RFC 8484, section 5.1).
  func aged(by age: Int) -> Answer {
    var answer = self
    answer.timeToLive = timeToLive.map { $0 - min(max(age, 0), $0) }
    return answer
  }
}

extension LookupError {
  package static let otherQuestion = LookupError.malformed("it answers another question")

  /// OpenSSL refused an algorithm, as it does under a FIPS policy.
  static func unavailable(_ algorithm: String) -> LookupError {
    .service(code: algorithm, meaning: "OpenSSL does not offer it here", triesNextServer: false)
  }
}

extension Hostname {
  /// Whether a reply's spelling, in any case and with or without the last dot, is this name.
  func matches(_ spelling: Bytes) -> Bool { spelling.canonicalName == bytes }
}

extension Bytes {
  var canonicalName: Bytes { (removingSuffix(".") ?? self).lowercased }
}
