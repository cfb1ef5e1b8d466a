import Base
import HTTPDNS
import Testing

private typealias Row = Scenario<[ChainState.Link], ChainState.Event, ChainState.Action>

private var two: [ChainState.Link] { ["A", "B"].map { .init(label: $0, kind: .network) } }
private var one: [ChainState.Link] { [.init(label: "A", kind: .network)] }
private let question = Given.question()
private let a = Given.answer(Given.v4(1))
private let aaaa = Given.answer(Given.v6(1))
private let nxdomain = Given.answer(.nxdomain, .v4)
private let empty = [Given.answer(.empty, .v4), Given.answer(.empty, .v6)]
private let denial = ChainUpdate.failed(
  [.noAddress(resolver: "A", .nxdomain, isCached: false)])

private func wins(
  _ index: Int, after latency: Seconds, _ answers: [Answer], asked: Question = question
) -> [ChainState.Action] {
  [
    .recordHealth(index, .answered, after: latency), .store(answers, from: index),
    .removeAnswers(to: asked, except: index),
  ]
}

private func reports(_ answers: [Answer], from resolver: String, isComplete: Bool)
  -> [ChainState.Action]
{
  let resolution = Resolution(answers, resolver: resolver)!
  return [.remember(resolution), .report(.addresses(resolution, .httpdns, isComplete: isComplete))]
}

private var answers: [Row] {
  [
    Row(
      "each family is reported as it comes, and nobody else is asked", two,
      [
        (0, .timerFired, [.ask(0, question)]),
        (
          0.125, .answered(0, [a]),
          wins(0, after: 0.125, [a]) + reports([a], from: "A", isComplete: false)
        ),
        (
          1, .answered(0, [aaaa]),
          [.store([aaaa], from: 0)] + reports([a, aaaa], from: "A", isComplete: false)
        ),
        (1, .ended(0, nil), [.cancel(0)] + reports([a, aaaa], from: "A", isComplete: true)),
      ]),
    Row(
      "a silent resolver is overtaken, and recorded as lagging", two,
      [
        (0, .timerFired, [.ask(0, question)]),
        (0.25, .timerFired, [.ask(1, question)]),
        (
          0.5, .answered(1, [a]),
          [.recordHealth(0, .lagged, after: 0.5), .cancel(0)] + wins(1, after: 0.25, [a])
            + reports([a], from: "B", isComplete: false)
        ),
        (0.75, .answered(0, [aaaa]), []),
      ]),
    Row(
      "a busy process asks the next resolver in time, and does not blame the first", two,
      [
        (0, .timerFired, [.ask(0, question)]), (.busy(0.25), .timerFired, [.ask(1, question)]),
        (
          .busy(0.25), .answered(1, [a]),
          [.cancel(0)] + wins(1, after: 0, [a]) + reports([a], from: "B", isComplete: false)
        ),
      ]),
    Row(
      "but it asks system DNS only once it has listened",
      [one[0], .init(label: "system", kind: .system)],
      [(0, .timerFired, [.ask(0, question)]), (.busy(2.5), .timerFired, [.ask(1, question)])]),
    Row(
      "a family that the winner fails for is asked of the next", two,
      [
        (0, .timerFired, [.ask(0, question)]),
        (
          0, .answered(0, [aaaa]),
          wins(0, after: 0, [aaaa]) + reports([aaaa], from: "A", isComplete: false)
        ),
        (1, .ended(0, .httpStatus(500)), [.ask(1, Given.question([.v4]))]),
        (
          1, .answered(1, [a]),
          wins(1, after: 0, [a], asked: Given.question([.v4]))
            + reports([a, aaaa], from: "B", isComplete: false)
        ),
      ]),
    Row(
      "the timeout keeps the family that came", two,
      [
        (0, .timerFired, [.ask(0, question)]),
        (0, .answered(0, [a]), wins(0, after: 0, [a]) + reports([a], from: "A", isComplete: false)),
        (3, .timerFired, [.cancel(0)] + reports([a], from: "A", isComplete: true)),
      ]),
    Row(
      "the system resolver's answer is named as such, and not remembered",
      [.init(label: "system", kind: .system)],
      [
        (0, .timerFired, [.ask(0, question)]),
        (
          0, .answered(0, [a]),
          wins(0, after: 0, [a]) + [
            .report(
              .addresses(Given.resolution(Given.v4(1), from: "system"), .system, isComplete: false))
          ]
        ),
      ]),
  ]
}

private var failures: [Row] {
  [
    Row(
      "a failure starts the next resolver at once, and all failing is an outage", two,
      [
        (0, .timerFired, [.ask(0, question)]),
        (0.125, .ended(0, .refused), [.recordHealth(0, .failed, after: 0.125), .ask(1, question)]),
        (
          0.25, .ended(1, .responseCode(2)),
          [
            .report(
              .failed(
                [Given.failure(of: "A", .refused), Given.failure(of: "B", .responseCode(2))]))
          ]
        ),
      ]),
    Row(
      "silence until the timeout is an outage", one,
      [
        (0, .timerFired, [.ask(0, question)]),
        (0.25, .timerFired, []),
        (
          3, .timerFired,
          [
            .recordHealth(0, .silent, after: 3), .cancel(0),
            .report(.failed([Given.failure(of: "A", .timedOut)])),
          ]
        ),
      ]),
    Row(
      "NXDOMAIN is final at the hedge delay, without the other family", two,
      [
        (0, .timerFired, [.ask(0, question)]),
        (0.125, .answered(0, [nxdomain]), []),
        (
          0.25, .timerFired,
          wins(0, after: 0.25, [nxdomain]) + [.remember(nil), .cancel(0), .report(denial)]
        ),
      ]),
    Row(
      "an address overrules NXDOMAIN for the other family", two,
      [
        (0, .timerFired, [.ask(0, question)]),
        (0, .answered(0, [nxdomain]), []),
        (
          0, .answered(0, [aaaa]),
          wins(0, after: 0, [nxdomain, aaaa]) + reports([aaaa], from: "A", isComplete: false)
        ),
      ]),
    Row(
      "an empty answer is neither a denial nor an outage", one,
      [
        (0, .timerFired, [.ask(0, question)]),
        (0, .answered(0, empty), []),
        (
          0, .ended(0, nil),
          [
            .store(empty, from: 0),
            .report(.failed([.noAddress(resolver: "A", .empty, isCached: false)])),
          ]
        ),
      ]),
    Row(
      "an abandoned lookup marks only the resolver that was long silent", two,
      [
        (0, .timerFired, [.ask(0, question)]),
        (0.25, .timerFired, [.ask(1, question)]),
        (0.625, .abandoned, [.recordHealth(0, .silent, after: 0.625), .cancel(0), .cancel(1)]),
      ]),
  ]
}

private var aboutOneName: [Row] {
  [
    Row(
      "a block goes to the next resolver, marks nobody, and removes the earlier answer", two,
      [
        (0, .timerFired, [.ask(0, question)]),
        (0, .answered(0, [Given.answer(.blocked, .v4), Given.answer(.nodata, .v6)]), []),
        (0, .ended(0, nil), [.forget(question, from: 0), .remember(nil), .ask(1, question)]),
      ]),
    Row(
      "an empty answer goes to the next resolver, and marks nobody", two,
      [
        (0, .timerFired, [.ask(0, question)]),
        (0, .answered(0, empty), []),
        (0, .ended(0, nil), [.store(empty, from: 0), .ask(1, question)]),
      ]),
    Row(
      "so does a vendor's error about the name", two,
      [
        (0, .timerFired, [.ask(0, question)]),
        (0, .ended(0, .aboutName(code: "InvalidHost", meaning: "")), [.ask(1, question)]),
      ]),
  ]
}

private var beforeFallback: [Row] {
  let denies: [ChainState.Action] = [
    .store([nxdomain], from: 0), .recordHealth(0, .answered, after: 0),
    .removeAnswers(to: question, except: 0), .remember(nil), .ask(1, question),
  ]
  let causes: [LookupCause] = [
    .noAddress(resolver: "A", .nxdomain, isCached: false), .stillDown(resolvers: ["B"]),
  ]
  return [
    Row(
      "the next resolver is asked after a denial", two,
      [
        (0, .timerFired, [.ask(0, question)]),
        (0, .answered(0, [nxdomain]), []),
        (0, .ended(0, nil), denies),
        (0, .answered(1, [a]), wins(1, after: 0, [a]) + reports([a], from: "B", isComplete: false)),
      ]),
    Row(
      "one that was down lately then gets only a short wait",
      one + [.init(label: "B", kind: .network, shortWait: 0.125)],
      [
        (0, .timerFired, [.ask(0, question)]),
        (0, .answered(0, [nxdomain]), []),
        (0, .ended(0, nil), denies),
        (0.125, .timerFired, [.cancel(1), .report(.failed(causes))]),
      ]),
  ]
}

private var ownDelays: [Row] {
  [
    Row(
      "the wait behind answered queries starts no other resolver", two,
      [
        (0, .timerFired, [.ask(0, question)]),
        (5, .waitedItsTurn(0, until: 5, lastReply: 5), []),
        (
          5.125, .answered(0, [a]),
          wins(0, after: 0.125, [a]) + reports([a], from: "A", isComplete: false)
        ),
        (8, .timerFired, [.cancel(0)] + reports([a], from: "A", isComplete: true)),
      ]),
    Row(
      "system DNS does not start before the query has been sent",
      one + [.init(label: "system", kind: .system)],
      [
        (0, .timerFired, [.ask(0, question)]),
        (1, .waitedItsTurn(0, until: 1, lastReply: 0), []),
        (1.25, .timerFired, [.ask(1, question)]),
      ]),
    Row(
      "the wait behind a silent resolver's queries does, and the timeout counts from the sending",
      two,
      [
        (0, .timerFired, [.ask(0, question)]),
        (0.25, .waitedItsTurn(0, until: 0.25, lastReply: 0), []),
        (0.25, .timerFired, [.ask(1, question)]),
        (0.25, .ended(1, .responseCode(2)), []),
        (5, .waitedItsTurn(0, until: 5, lastReply: 0), []),
        (
          8, .timerFired,
          [
            .recordHealth(0, .silent, after: 8), .cancel(0),
            .report(
              .failed([Given.failure(of: "B", .responseCode(2)), Given.failure(of: "A", .timedOut)])
            ),
          ]
        ),
      ]),
  ]
}

struct ChainStateTests {
  @Test(arguments: answers + failures + aboutOneName + ownDelays) fileprivate func decides(row: Row)
  {
    play(row, isDenialFinal: true)
  }

  @Test(arguments: answers + beforeFallback) fileprivate func decidesBeforeAFallback(row: Row) {
    play(row, isDenialFinal: false)
  }

  private func play(_ row: Row, isDenialFinal: Bool) {
    var state = ChainState(
      question, chain: row.setup, timeout: 3, asksAllAtOnce: false, isDenialFinal: isDenialFinal,
      at: 0)
    for (number, step) in row.steps.enumerated() {
      if case .timerFired = step.event {
        #expect(state.timer?.isDue(exactlyAt: step.time) == true, "step \(number)")
      }
      let actions = state.handle(step.event, at: step.time).filter { action in
        if case .log = action { false } else { true }
      }
      #expect(actions == step.actions, "step \(number)")
    }
  }

  @Test(arguments: [(3.0, false, 0.25), (0.25, false, 0.125), (3, true, 0)])
  func secondResolverStartsInTime(timeout: Seconds, asksAllAtOnce: Bool, start: Seconds) {
    var state = ChainState(
      question, chain: two, timeout: timeout, asksAllAtOnce: asksAllAtOnce, isDenialFinal: true,
      at: 0)
    _ = state.handle(.timerFired, at: 0)
    #expect(state.timer?.earliest == start)
  }
}
