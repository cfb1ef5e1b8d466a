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

  var id: UInt16
  var name: Hostname
  var family: IPAddress.Family
  var clientSubnet: Subnet?

  var message: Bytes {
    let header = Self.words(Int(id), Flag.recursionDesired, 1, 0, 0, clientSubnet == nil ? 0 : 1)
    return header + question + (clientSubnet.map(Self.optionRecord) ?? "")
  }

  func answer(from reply: Bytes) throws(LookupError) -> Answer {
    guard reply.count >= Self.headerLength else { throw .malformed("too short for a DNS message") }
    func word(_ index: Int) -> Int { Int(reply[2 * index]) << 8 | Int(reply[2 * index + 1]) }
    let flags = word(1)
    let questionCount = word(2)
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
    guard word(0) == id, isOurs || isBareRefusal else { throw .otherQuestion }
    // Before parsing, since a truncated message may end in mid-record.
    guard !isTruncated else { throw .truncated }
    return try RecordSet(message: reply, responseCode: code).answer(for: name, family: family)
  }

  private var question: Bytes {
    let labels = name.bytes.fields(".").flatMap { [UInt8($0.count)] + $0.array }
    let internetClass = 1
    return Bytes(labels + [0]) + Self.words(RecordType(family).rawValue, internetClass)
  }

  /// An OPT record (RFC 6891) with the client-subnet option (RFC 7871, section 6).
  private static func optionRecord(_ subnet: Subnet) -> Bytes {
    let recordType = 41
    let payloadSize = 1232
    let optionCode = 8
    let value =
      words(subnet.address.family == .v4 ? 1 : 2) + Bytes([UInt8(subnet.prefixLength), 0])
      + Bytes(subnet.address.octets.prefix((subnet.prefixLength + 7) / 8))
    let option = words(optionCode, value.count) + value
    return Bytes([0]) + words(recordType, payloadSize, 0, 0, option.count) + option
  }

  private static func words(_ values: Int...) -> Bytes {
    Bytes(values.flatMap { [UInt8($0 >> 8), UInt8($0 & 0xFF)] })
  }
}
