import Foundation

/// What a resolver knows and what it was asked, whatever protocol it speaks.
package final class Zone: Sendable {
  package enum RecordType: Int, Sendable {
    case a = 1
    case aaaa = 28
  }

  package struct Query: Sendable, Equatable {
    /// In lower case, without a trailing dot.
    package let name: String
    package let type: RecordType
    /// The client subnet or address, as the protocol gave it.
    package let subnet: String?
  }

  struct Answer {
    /// The DNS response code.
    let code: Int
    /// The canonical name, when the asked one is an alias.
    let target: String?
    let addresses: [String]
    let ttl: Int
    let usesSubnet: Bool
  }

  private struct State {
    var records: [String: [String]]
    var ttl: Int
    var aliases: [String: String] = [:]
    var delays: [RecordType: TimeInterval] = [:]
    var slowNames: Set<String> = []
    var failing: Set<RecordType> = []
    var codeForUnknownNames = 3
    var refusesSubnets = false
    var ignoresSubnets = false
    var keywords: [String: [String]] = [:]
    var regional: [String: [String]] = [:]
    var queries: [Query] = []
  }

  private let state: Locked<State>

  /// Addresses of both families by name. `"*"` stands for every other name; without it those
  /// do not exist. The TTL also covers negative answers.
  package init(_ records: [String: [String]] = ["*": ["127.0.0.1"]], ttl: Int = 600) {
    state = Locked(State(records: records, ttl: ttl))
  }

  package subscript(name: String) -> [String]? {
    get { state.value.records[name] }
    set { state.update { $0.records[name] = newValue } }
  }

  package func alias(_ name: String, to target: String) {
    state.update { $0.aliases[name] = target }
  }

  package func setTTL(_ seconds: Int) { state.update { $0.ttl = seconds } }

  /// Holds back answers of these types.
  package func delay(_ types: [RecordType] = [.a, .aaaa], by seconds: TimeInterval) {
    state.update { state in for type in types { state.delays[type] = seconds } }
  }

  /// Holds back every answer about these names for a minute.
  package func stall(_ names: [String]) { state.update { $0.slowNames = Set(names) } }

  /// Answers these types, and no others, with SERVFAIL.
  package func fail(_ types: Set<RecordType> = [.a, .aaaa]) { state.update { $0.failing = types } }

  /// Answers SERVFAIL in place of NXDOMAIN.
  package func failUnknownNames() { state.update { $0.codeForUnknownNames = 2 } }

  /// Answers REFUSED to every query that has a client subnet.
  package func refuseSubnets() { state.update { $0.refusesSubnets = true } }

  /// Answers as if no query had a client subnet.
  package func ignoreSubnets() { state.update { $0.ignoresSubnets = true } }

  /// Gives these addresses for every name that has this text in it.
  package func serve(_ addresses: [String], forNamesWith keyword: String) {
    state.update { $0.keywords[keyword] = addresses }
  }

  /// Gives these addresses for every name to a query whose client subnet starts with `prefix`.
  package func serve(_ addresses: [String], toSubnet prefix: String) {
    state.update { $0.regional[prefix] = addresses }
  }

  package var queries: [Query] { state.value.queries }

  /// The names in the A queries: one entry for each ordinary lookup.
  package var lookups: [String] { queries.filter { $0.type == .a }.map(\.name) }

  package func wasAsked(about name: String) -> Bool { queries.contains { $0.name == name } }

  func answer(_ asked: String, _ type: RecordType, subnet: String?) -> Answer {
    let name = (asked.hasSuffix(".") ? String(asked.dropLast()) : asked).lowercased()
    let (answer, delay) = state.update { state in
      state.queries.append(Query(name: name, type: type, subnet: subnet))
      let regional = state.regional.first { subnet?.hasPrefix($0.key) == true }?.value
      let filtered = state.keywords.first { name.contains($0.key) }?.value
      let known =
        (state.ignoresSubnets ? nil : regional) ?? filtered ?? state.records[
          state.aliases[name] ?? name] ?? state.records["*"]
      var code = state.failing.contains(type) ? 2 : known == nil ? state.codeForUnknownNames : 0
      if state.refusesSubnets, subnet != nil { code = 5 }
      let addresses = (known ?? []).filter { code == 0 && $0.contains(":") == (type == .aaaa) }
      return (
        Answer(
          code: code, target: state.aliases[name], addresses: addresses, ttl: state.ttl,
          usesSubnet: !state.ignoresSubnets),
        state.slowNames.contains(name) ? 60 : state.delays[type]
      )
    }
    if let delay { Thread.sleep(forTimeInterval: delay) }
    return answer
  }
}
