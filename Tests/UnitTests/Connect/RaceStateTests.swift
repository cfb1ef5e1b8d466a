import Base
import Testing

@testable import Connect

struct RaceStateTests {
  /// An event, the time at which it comes, and what must follow.
  struct Step: Sendable {
    let time: LoopTime
    let event: RaceState.Event
    let actions: [RaceState.Action]
    let timer: Seconds?

    init(
      _ time: LoopTime, _ event: RaceState.Event, _ actions: [RaceState.Action],
      timer: Seconds? = nil
    ) {
      self.time = time
      self.event = event
      self.actions = actions
      self.timer = timer
    }
  }

  struct Row: Sendable, CustomTestStringConvertible {
    let testDescription: String
    let tried: [IPAddress]
    let steps: [Step]
    let stage: RaceState.Stage

    init(_ name: String, tried: [RaceEntry] = [], endsIn stage: RaceState.Stage, _ steps: [Step]) {
      testDescription = name
      self.tried = tried.compactMap(\.address)
      self.stage = stage
      self.steps = steps
    }
  }

  private static let a = RaceEntry.literal(IPAddress("192.0.2.1"))
  private static let b = RaceEntry.literal(IPAddress("192.0.2.2"))
  private static let c = RaceEntry.literal(IPAddress("192.0.2.3"))

  private static func failed(_ index: Int) -> RaceState.Event {
    .failed(index, mayBeTranslated: false)
  }

  static let rows: [Row] = [
    Row(
      "a lone address wins", endsIn: .over(winner: 0),
      [
        Step(0, .entered([a]), [.start(a)]), Step(1, .connected(0), []),
        Step(2, .stopped, [.recordHealth(hadChoice: false)]),
      ]),
    Row(
      "a quick first address leaves the others untried", endsIn: .won(by: 0),
      [Step(0, .entered([a, b]), [.start(a)], timer: 0.25), Step(0.1, .connected(0), [])]),
    Row(
      "a silent address loses to the next, and counts as slow", endsIn: .over(winner: 1),
      [
        Step(0, .entered([a, b, c]), [.start(a)], timer: 0.25),
        Step(0.25, .timerFired, [.start(b)], timer: 0.5), Step(0.3, .connected(1), [], timer: 0),
        Step(0.3, .timerFired, [.cancel(0, wasSlow: true), .recordHealth(hadChoice: true)]),
        Step(0.4, .stopped, []),
      ]),
    Row(
      "a busy process starts the next in time, and does not blame the first",
      endsIn: .over(winner: 1),
      [
        Step(0, .entered([a, b]), [.start(a)], timer: 0.25),
        Step(.busy(0.25), .timerFired, [.start(b)]),
        Step(.busy(0.3), .connected(1), [], timer: 0),
        Step(
          .busy(0.3), .timerFired, [.cancel(0, wasSlow: false), .recordHealth(hadChoice: true)]),
      ]),
    Row(
      "one that started after the winner is not slow, and cannot win", endsIn: .over(winner: 0),
      [
        Step(0, .entered([a, b]), [.start(a)], timer: 0.25), Step(0.25, .timerFired, [.start(b)]),
        Step(0.3, .connected(0), [], timer: 0), Step(0.3, .connected(1), [], timer: 0),
        Step(0.3, .stopped, [.cancel(1, wasSlow: false), .recordHealth(hadChoice: true)]),
      ]),
    Row(
      "a failure starts the next at once, and more may be entered after the last", endsIn: .open,
      [
        Step(0, .entered([a, b]), [.start(a)], timer: 0.25), Step(0.1, failed(0), [.start(b)]),
        Step(0.2, failed(1), [.reportAllFailed]), Step(1, .entered([c]), [.start(c)]),
      ]),
    Row(
      "not all have failed while one is under way", endsIn: .open,
      [
        Step(0, .entered([a, b]), [.start(a)], timer: 0.25), Step(0.25, .timerFired, [.start(b)]),
        Step(0.3, failed(1), []), Step(0.4, failed(0), [.reportAllFailed]),
      ]),
    Row(
      "new entries go ahead of those that wait", endsIn: .open,
      [
        Step(0, .entered([a, b]), [.start(a)], timer: 0.25),
        Step(0.1, .entered([c]), [], timer: 0.25),
        Step(0.25, .timerFired, [.start(c)], timer: 0.5),
      ]),
    Row(
      "addresses of earlier tries come last, after a longer head start", tried: [b, a],
      endsIn: .open,
      [
        Step(0, .entered([a, b, c]), [.start(c)], timer: 1),
        Step(1, .timerFired, [.start(b)], timer: 2),
        Step(1.5, failed(1), [.start(a)]),
      ]),
    Row(
      "an address without a route is tried by NAT64", endsIn: .open,
      [
        Step(0, .entered([a]), [.start(a)]),
        Step(0, .failed(0, mayBeTranslated: true), [.translate(a)]),
        Step(0.1, .translated(b), [.start(b)]),
      ]),
    Row(
      "all have failed only once NAT64 has been ruled out", endsIn: .open,
      [
        Step(0, .entered([a, b]), [.start(a)], timer: 0.25),
        Step(0, .failed(0, mayBeTranslated: true), [.translate(a), .start(b)]),
        Step(0.1, failed(1), []),
        Step(0.2, .translated(nil), [.reportAllFailed]),
      ]),
    Row(
      "a stop blames only who has had the whole delay, and is final", endsIn: .over(winner: nil),
      [
        Step(0, .entered([a, b]), [.start(a)], timer: 0.25), Step(0.25, .timerFired, [.start(b)]),
        Step(
          0.3, .stopped,
          [.cancel(0, wasSlow: true), .cancel(1, wasSlow: false), .recordHealth(hadChoice: true)]),
        Step(0.4, .entered([c]), []), Step(0.4, .connected(1), []),
      ]),
  ]

  @Test(arguments: rows) func eventsLeadToTheirActions(row: Row) {
    var state = RaceState(delay: 0.25, tried: row.tried)
    for (number, step) in row.steps.enumerated() {
      #expect(state.handle(step.event, at: step.time) == step.actions, "step \(number)")
      #expect(state.timer == step.timer, "step \(number)")
    }
    #expect(state.stage == row.stage)
  }
}
