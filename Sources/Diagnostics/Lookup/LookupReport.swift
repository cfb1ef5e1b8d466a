import Base
import HTTPDNS

/// What `--lookup` learned about one name.
struct LookupReport: Report {
  let name: String
  var answers: [LookupAnswer] = []
  /// Why `--all` asked no resolver but the system's.
  var reasonForSystem: Route.SystemReason?

  /// Why there is no address, if there is none.
  fileprivate var cause: String? {
    guard answers.allSatisfy(\.addresses.isEmpty) else { return nil }
    return answers.map { answer in
      (answer.resolver.map { "\($0): " } ?? "") + (answer.error ?? "no address")
    }.joined(separator: "; ")
  }

  fileprivate var notes: [String] {
    if let reasonForSystem { return ["Only system DNS was asked for \(name): \(reasonForSystem)."] }
    let others = answers.filter { !$0.isBaseline }.flatMap(\.addresses)
    guard let baseline = answers.first(where: \.isBaseline), !baseline.addresses.isEmpty,
      !others.isEmpty, !baseline.addresses.contains(where: others.contains)
    else { return [] }
    return [
      "The baseline shares no address for \(name) with the other resolvers. CDNs do that too;"
        + " --probe tells whether its addresses serve the name."
    ]
  }

  var page: Page { [self].page }

  var json: JSON {
    let answers: [JSON] = answers.map {
      [
        "resolver": JSON($0.resolver), "source": JSON($0.source?.rawValue),
        "addresses": JSON($0.addresses), "ttl": JSON($0.timeToLive),
        "time_ms": JSON(milliseconds: $0.time), "error": JSON($0.error),
        "baseline": .bool($0.isBaseline), "cnames": .array($0.aliases.map(JSON.string)),
      ]
    }
    return ["version": .reportVersion, "name": .string(name), "answers": .array(answers)]
  }

  var rows: [CSVRow] {
    answers.map {
      CSVRow([
        "name": .string(name), "resolver": JSON($0.resolver), "source": JSON($0.source?.rawValue),
        "addresses": JSON($0.addresses), "ttl": JSON($0.timeToLive),
        "time_ms": JSON(milliseconds: $0.time), "error": JSON($0.error),
        "baseline": .bool($0.isBaseline), "cnames": .array($0.aliases.map(JSON.string)),
      ])
    }
  }

  var suite: TestSuite {
    let found = answers.map { "\($0.resolver ?? name): \($0.error ?? $0.addresses.listed)" }
    let lookup = TestCase(
      name: "lookup", time: answers.map(\.time).max(), failure: cause,
      output: found.joined(separator: "; "))
    return TestSuite(name: name, cases: [lookup])
  }
}

extension [LookupReport] {
  var failure: Failure? {
    let failed = filter { $0.cause != nil }
    guard let first = failed.first, let cause = first.cause else { return nil }
    let more = failed.count > 1 ? ", and \(failed.count - 1) more" : ""
    return Failure(.couldNotResolveHost, "Could not resolve host: \(first.name) (\(cause))\(more)")
  }

  /// One table for all the names, with an address a line.
  var page: Page {
    var table = Table([
      ("name", .left), ("resolver", .left), ("source", .left), ("ttl", .right), ("ms", .right),
      ("addresses", .left),
    ])
    // An IPv6 address can take half the line.
    let isTight = contains { $0.answers.contains { $0.addresses.contains { "\($0)".count > 24 } } }
    for report in self {
      for (index, answer) in report.answers.enumerated() {
        let addresses = answer.addresses.map { Span($0.description) }
        table.add([
          Span(index == 0 ? report.name : "", .strong),
          Span((answer.resolver ?? "-").shortened(to: isTight ? 12 : 24)),
          Span(answer.isBaseline ? "baseline" : answer.source?.rawValue ?? "-"),
          Span(answer.timeToLive.map(String.init) ?? "-"), Span(Optional(answer.time).cell),
          addresses.first ?? Span("none", .bad),
        ])
        for address in addresses.dropFirst() {
          table.add([Span](repeating: Span(""), count: 5) + [address])
        }
        if !answer.aliases.isEmpty {
          table.add("CNAME " + answer.aliases.joined(separator: " > "), .faint, indent: 4)
        }
        if let error = answer.error { table.add(error, .bad, indent: 4) }
      }
    }
    var page = Page()
    table.write(to: &page)
    page.add(notes: flatMap(\.notes))
    return page
  }
}
