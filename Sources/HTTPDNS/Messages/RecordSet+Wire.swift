import Base
import CResolv

extension RecordSet {
  /// Reads a DNS message with libresolv, which checks lengths and compression pointers.
  init(message: Bytes, responseCode: Int) throws(LookupError) {
    let sections = message.array.withUnsafeBufferPointer { buffer -> [[Record]?] in
      var parser = ns_msg()
      guard ns_initparse(buffer.baseAddress, Int32(clamping: buffer.count), &parser) == 0 else {
        return [nil, nil]
      }
      return [ns_s_an, ns_s_ns].map { Self.records(in: $0, of: &parser) }
    }
    guard let answers = sections[0], let authorities = sections[1] else {
      throw .malformed("a damaged DNS message")
    }
    self.init(
      isNXDomain: try Self.isNXDomain(code: responseCode), answers: answers,
      authorities: authorities)
  }

  private static func records(in section: ns_sect, of parser: inout ns_msg) -> [Record]? {
    var records: [Record] = []
    var raw = ns_rr()
    for index in 0..<Int32(section == ns_s_an ? parser._counts.1 : parser._counts.2) {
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
    guard record.rr_class == ns_c_in.rawValue else { return .other }
    let data = UnsafeBufferPointer(start: record.rdata, count: Int(record.rdlength))
    switch RecordType(rawValue: Int(record.type)) {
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

  /// RFC 2181, section 8: a TTL with its top bit set counts as zero.
  private static func seconds(_ raw: UInt32) -> Int { Int(Int32(exactly: raw) ?? 0) }
}
