import Base
import CResolv

extension RecordSet {
  /// Reads a DNS message with libresolv, which checks lengths and compression pointers.
  init(message: Bytes, responseCode: Int) throws(LookupError) {
    let sections = message.array.withUnsafeBufferPointer { buffer -> [[Record]] in
      var parser = ns_msg()
      guard ns_initparse(buffer.baseAddress, Int32(clamping: buffer.count), &parser) == 0 else {
        return []
      }
      let counts = parser._counts
      return [(ns_s_an, counts.1), (ns_s_ns, counts.2), (ns_s_ar, counts.3)].compactMap {
        Self.records(in: $0, count: $1, of: &parser)
      }
    }
    guard sections.count == 3 else { throw .malformed("a damaged DNS message") }
    var status = ReplyStatus(code: responseCode)
    var clientSubnet: Bytes?
    for case .options(let extended, let subnet) in sections[2].map(\.content) {
      clientSubnet = subnet ?? clientSubnet
      status.code |= extended.code
      status.extendedErrors += extended.extendedErrors
    }
    try status.check()
    self.init(
      status: status, answers: sections[0], authorities: sections[1], clientSubnet: clientSubnet)
  }

  private static func records(in section: ns_sect, count: UInt16, of parser: inout ns_msg)
    -> [Record]?
  {
    var records: [Record] = []
    var raw = ns_rr()
    for index in 0..<Int32(count) {
      guard ns_parserr(&parser, section, index, &raw) == 0,
        let content = content(of: raw, in: parser)
      else { return nil }
      let owner = withUnsafeBytes(of: &raw.name) { Bytes(Array($0.prefix { $0 != 0 })) }
      records.append(
        Record(owner: owner.canonicalName, timeToLive: seconds(raw.ttl), content: content))
    }
    return records
  }

  private static func content(of record: ns_rr, in parser: ns_msg) -> Record.Content? {
    let data = UnsafeBufferPointer(start: record.rdata, count: Int(record.rdlength))
    let type = RecordType(rawValue: Int(record.type))
    // RFC 6891, section 6.1.3: this record's class and TTL hold other values.
    if type == .options {
      let upperBits = Int(record.ttl >> 24) << 4
      let options = Bytes(Array(data))
      // An extended error's value starts with its number.
      let errors = values(of: .extendedError, in: options).filter { $0.count >= 2 }.map {
        $0.word(at: 0)
      }
      return .options(
        ReplyStatus(code: upperBits, extendedErrors: errors),
        clientSubnet: values(of: .clientSubnet, in: options).first)
    }
    guard record.rr_class == ns_c_in.rawValue else { return .other }
    switch type {
    case .nameServer:
      return .nameServer
    case .a, .aaaa:
      return .address(IPAddress(octets: Array(data)))
    case .cname:
      var name = [CChar](repeating: 0, count: Int(NS_MAXDNAME))
      let used = ns_name_uncompress(parser._msg, parser._eom, record.rdata, &name, name.count)
      return used == data.count ? .alias(Bytes(cString: name).canonicalName) : nil
    case .soa:
      // Two names of at least a byte, then five numbers, of which `minimum` is the last.
      guard data.count >= 22 else { return nil }
      return .startOfAuthority(minimum: seconds(data.suffix(4).reduce(0) { $0 << 8 | UInt32($1) }))
    default:
      return .other
    }
  }

  /// Each option is a code, a length and a value.
  private static func values(of option: EDNSOption, in options: Bytes) -> [Bytes] {
    var values: [Bytes] = []
    var offset = 0
    while offset + 4 <= options.count {
      let end = min(offset + 4 + options.word(at: offset + 2), options.count)
      if options.word(at: offset) == option.rawValue {
        values.append(options.slice(offset + 4..<end))
      }
      offset = end
    }
    return values
  }

  /// RFC 2181, section 8: a TTL with its top bit set counts as zero.
  private static func seconds(_ raw: UInt32) -> Int { Int(Int32(exactly: raw) ?? 0) }
}
