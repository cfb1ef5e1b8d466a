import Base

extension RecordSet {
  /// Reads a reply of the JSON API, in any dialect, to a question for `name` and `family`.
  init(json: JSON, name: Hostname, family: IPAddress.Family) throws(LookupError) {
    guard let status = json["Status"].integer else { throw .malformed("it has no Status") }
    let isNXDomain = try Self.isNXDomain(code: status)
    guard json["TC"].bool != true else { throw .truncated }
    let answers = try json["Answer"].list().map(Self.record)
    // Alibaba sends the question as an object, the others as a list of one.
    let question = json["Question"].array?.first ?? json["Question"]
    let isOurs =
      question["name"].bytes.map(name.matches) == true
      && question["type"].integer == RecordType(family).rawValue
    // Records name their owner, so only a reply without any needs the question to be trusted.
    guard isOurs || (question.isNull && !answers.isEmpty) else { throw .otherQuestion }
    self.init(
      isNXDomain: isNXDomain, answers: answers,
      authorities: try json["Authority"].list().map(Self.record))
  }

  private static func record(_ json: JSON) -> Record {
    let data = json["data"].bytes ?? ""
    let content: Record.Content =
      switch json["type"].integer.flatMap(RecordType.init(rawValue:)) {
      case .a, .aaaa: .address(IPAddress(data))
      case .cname: .alias(data.canonicalName)
      case .soa: data.words.last?.wholeNumber.map { .startOfAuthority(minimum: $0) } ?? .other
      default: .other
      }
    return Record(
      owner: json["name"].bytes?.canonicalName ?? "", timeToLive: json["TTL"].integer,
      content: content)
  }
}
