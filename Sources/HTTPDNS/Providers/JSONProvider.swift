import Base

/// The JSON API of Google, Cloudflare and Alibaba. One request and one reader suit all three.
struct JSONProvider: Provider {
  let endpoint: Endpoint
  let target: RequestTarget

  func queries(for question: Question, time: Int) -> [Query<[Answer]>] {
    queries(for: question, adding: [])
  }

  func queries(for question: Question, adding extra: [RequestTarget.Parameter])
    -> [Query<[Answer]>]
  {
    question.families.map { family in
      let parameters: [RequestTarget.Parameter] = [
        ("name", question.name.bytes), ("type", "\(RecordType(family).rawValue)"),
        ("edns_client_subnet", question.clientSubnet.map { "\($0)" }),
      ]
      return target.query(parameters + extra, accepting: "application/dns-json") {
        reply throws(LookupError) in
        if reply.status >= 400, let error = reply.vendorCode.flatMap(Self.errorAboutName) {
          throw error
        }
        let json = try reply.json()
        // Alibaba's short form, which `short=1` in the URL asks for, is a bare list.
        if json.array != nil {
          return [try Answer(listed: json.listedAddresses(), family: family, timeToLive: nil)]
        }
        let records = try RecordSet(json: json, name: question.name, family: family)
        var answer = try records.answer(for: question.name, family: family)
        // Google repeats a subnet that it has used. Alibaba, whose question is no list, does not promise to.
        answer.lacksClientSubnet =
          question.clientSubnet?.prefixLength ?? 0 > 0 && json["edns_client_subnet"].isNull
          && json["Question"].members == nil
        return [answer]
      }
    }
  }

  /// Alibaba reports these with HTTP 400 and 500, though the service works for other names.
  private static func errorAboutName(code: String) -> LookupError? {
    switch code {
    case "UrlParameterError": .aboutName(code: code, meaning: "the name was rejected")
    case "NoResponse": .aboutName(code: code, meaning: "the name's own servers did not answer")
    default: nil
    }
  }
}

extension Service {
  static let json = Service(name: "json", label: .host) { spec throws(Failure) in
    let named = try spec.location(
      at: spec.required("url"), schemes: [.https, .http], takesPath: true)
    let location = try spec.locating(named)
    return .network(JSONProvider(endpoint: location.endpoint, target: location.target))
  }
}
