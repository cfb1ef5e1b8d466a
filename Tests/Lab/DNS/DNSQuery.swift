import Foundation

/// A query in the wire format of RFC 1035, and its reply.
struct DNSQuery {
  private let id: Data
  private let question: Data
  private let name: String
  private let type: Zone.RecordType?
  private var subnet: String?
  /// The whole EDNS option, which the reply repeats.
  private var subnetOption: Data?
  /// The largest reply that the client takes over UDP.
  private(set) var datagramLimit = 512

  private(set) var hasEDNS = false

  init?(_ message: Data) {
    var rest = message[...]
    func take(_ count: Int) -> Data? {
      defer { rest = rest.dropFirst(count) }
      return rest.count >= count ? Data(rest.prefix(count)) : nil
    }
    guard let header = take(12), header[2] & 0x80 == 0, header[4..<6].number == 1 else {
      return nil
    }
    var labels: [String] = []
    while let size = take(1)?.number, size > 0, let label = take(size) { labels.append(label.text) }
    guard let typeAndClass = take(4) else { return nil }
    id = header.prefix(2)
    question = message.dropFirst(12).dropLast(rest.count)
    name = labels.joined(separator: ".")
    type = Zone.RecordType(rawValue: typeAndClass.prefix(2).number)

    guard let record = take(11), record[1..<3].number == 41 else { return }
    hasEDNS = true
    datagramLimit = max(512, record[3..<5].number)
    while let code = take(2), let size = take(2), let option = take(size.number) {
      guard code.number == 8, option.count >= 4 else { continue }
      let address = (option.dropFirst(4) + Data(count: 16)).prefix(option[1] == 1 ? 4 : 16)
      subnet = "\(Endpoint.text(of: address))/\(option[2])"
      subnetOption = code + size + option
    }
  }

  /// A reply over the limit is cut to its question and marked as truncated.
  func reply(from zone: Zone, limit: Int = 65535) -> Data {
    guard let type else { return message(flags: 0, answers: [], authority: []) }
    let answer = zone.answer(name, type, subnet: subnet)
    func record(_ owner: Data, _ type: Int, _ data: Data) -> Data {
      [
        owner, Data(number: type, width: 2), Data([0, 1]), Data(number: answer.ttl, width: 4),
        Data(number: data.count, width: 2), data,
      ].reduce(Data(), +)
    }
    let asked = Data([0xc0, 12])
    let target = answer.target.map(Self.encode)
    let aliases = target.map { [record(asked, 5, $0)] } ?? []
    let addresses = answer.addresses.compactMap(Endpoint.bytes).map {
      record(target ?? asked, type.rawValue, $0)
    }
    let timers = Data(count: 16) + Data(number: answer.ttl, width: 4)
    let start = record(
      Self.encode("example"), 6, Self.encode("ns.example") + Self.encode("lab.example") + timers)
    let whole = message(
      flags: answer.code, answers: aliases + addresses,
      authority: addresses.isEmpty && answer.code != 2 ? [start] : [],
      option: answer.usesSubnet ? subnetOption : nil)
    return whole.count <= limit ? whole : message(flags: 0x200, answers: [], authority: [])
  }

  private func message(flags: Int, answers: [Data], authority: [Data], option: Data? = nil) -> Data
  {
    let additional =
      option.map {
        [Data([0, 0, 41, 4, 0xD0, 0, 0, 0, 0]) + Data(number: $0.count, width: 2) + $0]
      } ?? []
    let header = [0x8180 | flags, 1, answers.count, authority.count, additional.count].map {
      Data(number: $0, width: 2)
    }
    return (header + [question] + answers + authority + additional).reduce(id, +)
  }

  private static func encode(_ name: String) -> Data {
    name.split(separator: ".").reduce(Data()) { $0 + [UInt8($1.utf8.count)] + $1.utf8 } + [0]
  }
}
