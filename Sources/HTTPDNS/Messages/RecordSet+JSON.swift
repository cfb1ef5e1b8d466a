import Base

extension RecordSet {
  /// Reads a reply of the JSON API, in any dialect, to a question for `name` and `family`.
  init(json: JSON, name: Hostname, family: IPAddress.Family) throws(LookupError) {
    guard let code = json["Status"].integer else { throw .malformed("it has no Status") }
    let status = ReplyStatus(code: code, extendedErrors: Self.extendedErrors(in: json))
    try status.check()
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
      status: status, answers: answers,
      authorities: try json["Authority"].list().map(Self.record))
  }

  /// Google lists them as objects, and Cloudflare as comments such as `EDE(16): Censored`.
  private static func extendedErrors(in json: JSON) -> [Int] {
    let listed = (json["extended_dns_errors"].array ?? []).compactMap { $0["info_code"].integer }
    let comments = json["Comment"].array ?? [json["Comment"]]
    return listed + comments.compactMap { $0.bytes?.removingPrefix("EDE(")?.upTo(")").wholeNumber }
  }

  private static func record(_ json: JSON) -> Record {
    let data = json["data"].bytes ?? ""
    let content: Record.Content =
      switch json["type"].integer.flatMap(RecordType.init(rawValue:)) {
      case .a, .aaaa: .address(IPAddress(data))
      case .nameServer: .nameServer
      case .cname: .alias(data.canonicalName)
      case .soa: data.words.last?.wholeNumber.map { .startOfAuthority(minimum: $0) } ?? .other
      default: .other
      }
    return Record(
      owner: json["name"].bytes?.canonicalName ?? "", timeToLive: json["TTL"].integer,
      content: content)
  }
}
