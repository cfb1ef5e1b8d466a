import Base

/// One DNS query in wire format (RFC 1035), and the reader of its reply.
struct WireQuery: Sendable {
  private enum Flag {
    static let response = 0x8000
    static let operation = 0x7800
    static let truncated = 0x0200
    static let recursionDesired = 0x0100
    static let responseCode = 0x000F
  }

  private static let headerLength = 12
  /// In the value of the option for a client subnet.
  private static let scopeOffset = 3

  var id: UInt16
  var name: Hostname
  var family: IPAddress.Family
  var clientSubnet: Subnet?
  /// A resolver sends extended errors only to a query with EDNS. A client subnet needs it too.
  var usesEDNS = true

  var message: Bytes {
    let header = Bytes(words: Int(id), Flag.recursionDesired, 1, 0, 0, usesEDNS ? 1 : 0)
    return header + question + (usesEDNS ? optionRecord : "")
  }

  func answer(from reply: Bytes) throws(LookupError) -> Answer {
    guard reply.count >= Self.headerLength else { throw .malformed("too short for a DNS message") }
    let flags = reply.word(at: 2)
    let questionCount = reply.word(at: 4)
    guard flags & (Flag.response | Flag.operation) == Flag.response else {
      throw .malformed("not a DNS reply")
    }
    let code = flags & Flag.responseCode
    let isTruncated = flags & Flag.truncated != 0
    // The first name of a message cannot be compressed, so its bytes can be compared.
    let echo = reply.dropping(Self.headerLength).taking(question.count)
    let isOurs = questionCount == 1 && echo.equalsIgnoringCase(question)
    // A server that reports an error or truncation may send the header alone.
    let isBareRefusal = questionCount == 0 && (isTruncated || (code != 0 && code != 3))
    guard reply.word(at: 0) == id, isOurs || isBareRefusal else { throw .otherQuestion }
    // Before parsing, since a truncated message may end in mid-record.
    guard !isTruncated else { throw .truncated }
    let records = try RecordSet(message: reply, responseCode: code)
    var answer = try records.answer(for: name, family: family)
    guard let clientSubnet, clientSubnet.prefixLength > 0 else { return answer }
    // RFC 7871, 7.3: a resolver that has used the subnet repeats it, with the answer's scope filled in.
    answer.lacksClientSubnet = records.clientSubnet == nil
    guard var repeated = records.clientSubnet else { return answer }
    if repeated.count > Self.scopeOffset { repeated.array[Self.scopeOffset] = 0 }
    guard repeated == Self.optionValue(for: clientSubnet) else {
      throw .malformed("it is for another client subnet")
    }
    return answer
  }

  private var question: Bytes {
    let labels = name.bytes.fields(".").flatMap { [UInt8($0.count)] + $0.array }
    let internetClass = 1
    return Bytes(labels + [0]) + Bytes(words: RecordType(family).rawValue, internetClass)
  }

  /// RFC 6891.
  private var optionRecord: Bytes {
    let payloadSize = 1232
    let options =
      clientSubnet.map(Self.optionValue).map {
        Bytes(words: EDNSOption.clientSubnet.rawValue, $0.count) + $0
      } ?? ""
    return Bytes([0]) + Bytes(words: RecordType.options.rawValue, payloadSize, 0, 0, options.count)
      + options
  }

  /// RFC 7871, section 6.
  private static func optionValue(for subnet: Subnet) -> Bytes {
    Bytes(words: subnet.address.family == .v4 ? 1 : 2) + Bytes([UInt8(subnet.prefixLength), 0])
      + Bytes(subnet.address.octets.prefix((subnet.prefixLength + 7) / 8))
  }
}

extension LookupError {
  /// RFC 6891, section 7: a server that does not know EDNS answers one of these.
  var mayBeAboutEDNS: Bool {
    self == .responseCode(ReplyStatus.formatError)
      || self == .responseCode(ReplyStatus.notImplemented)
  }
}
