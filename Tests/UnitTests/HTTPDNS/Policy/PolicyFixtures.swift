import Base

@testable import HTTPDNS

/// Addresses and answers for the tests of the two state machines.
enum Given {
  static func v4(_ last: UInt8) -> IPAddress { IPAddress(octets: [192, 0, 2, last])! }

  static func v6(_ last: UInt8) -> IPAddress {
    IPAddress(octets: [0x20, 1, 0x0D, 0xB8] + [UInt8](repeating: 0, count: 11) + [last])!
  }

  static func resolution(_ addresses: IPAddress..., from resolver: String = "A") -> Resolution {
    Resolution(addresses: addresses, resolver: resolver, timeToLive: 60)
  }

  static func answer(_ address: IPAddress) -> Answer {
    Answer(family: address.family, outcome: .addresses, addresses: [address], timeToLive: 60)
  }

  static func answer(_ outcome: Answer.Outcome, _ family: IPAddress.Family) -> Answer {
    Answer(family: family, outcome: outcome, timeToLive: 60)
  }

  static func question(_ families: [IPAddress.Family] = [.v4, .v6]) -> Question {
    Question(name: try! Hostname("a.example"), families: families)
  }

  static func failure(of resolver: String, _ error: LookupError) -> LookupCause {
    .failed(resolver: resolver, proxy: nil, error)
  }
}

/// One row of a table: events in order, each with its time and the actions that it must give.
struct Scenario<Setup, Event, Action>: CustomStringConvertible, @unchecked Sendable {
  let description: String
  let setup: Setup
  let steps: [(time: LoopTime, event: Event, actions: [Action])]

  init(_ description: String, _ setup: Setup, _ steps: [(LoopTime, Event, [Action])]) {
    self.description = description
    self.setup = setup
    self.steps = steps
  }
}
