import Base
import IPDirect
import Testing

@testable import Download

private let (a, b) = (IPAddress("192.0.2.1"), IPAddress("192.0.2.2"))
private let mega = 1 << 20
private let size = 9 * mega
private let cut = Failure(.partialFile, "cut")
private let other = Failure(.cannotResume, "other")
private let forbidden = Failure.errorStatus(403)
private let tick = DownloadState.Event.timerFired(isHeldBack: false)

private func version(_ tag: Bytes = "1", size: Int = size) -> BodyVersion {
  var version = BodyVersion()
  version.tag = tag
  version.size = size
  return version
}

private func response(_ tag: Bytes = "1", end: Int = size, isRedirected: Bool = false)
  -> DownloadState.Response
{
  DownloadState.Response(version: version(tag), size: size, end: end, wasRedirected: isRedirected)
}

private func avoiding(_ addresses: IPAddress?...) -> [IPAddress] { addresses.compactMap { $0 } }

private func silent(_ seconds: Int) -> Failure {
  Failure(.timedOut, "No byte has come for \(seconds) seconds")
}

struct DownloadStateTests {
  /// The time, an event, and the actions that it must give.
  typealias Step = (Seconds, DownloadState.Event, [DownloadState.Action])

  struct Row: CustomTestStringConvertible, @unchecked Sendable {
    let testDescription: String
    var rules = DownloadRules()
    let steps: [Step]

    init(_ name: String, _ steps: [Step], _ change: (inout DownloadRules) -> Void = { _ in }) {
      testDescription = name
      self.steps = steps
      change(&rules)
    }
  }

  /// The first request has brought a megabyte from `a`.
  private static func begun(
    _ first: DownloadState.Response = response(), peers: [IPAddress?] = [a, b]
  ) -> [Step] {
    [
      (0, tick, [.ask(0, .typedURL(avoiding: []), nil)]), (0, .reached(0, a, peers: peers), []),
      (0, .responded(0, first), [.adoptURL(0)]), (0.1, .received(0, count: mega), []),
    ]
  }

  private static func trickling(_ first: DownloadState.Response) -> [Step] {
    begun(first).dropLast() + [(4, .received(0, count: 100), [])]
  }

  private static func broken(
    _ first: DownloadState.Response = response(), peers: [IPAddress?] = [a, b]
  ) -> [Step] {
    begun(first, peers: peers) + [
      (
        0.1, .ended(0, .broken(cut)),
        [.warn(cut, at: a, wait: 0), .ask(1, .finalURL(avoiding: avoiding(a)), mega..<size)]
      )
    ]
  }

  /// With two connections, `b` has been asked for half of the rest.
  private static var split: [Step] {
    begun() + [(1, tick, [.ask(1, .address(b), 5 * mega..<size)])]
  }

  private static var joinedByDigest: [Step] {
    broken() + [
      (0.1, .reached(1, b, peers: [b, a]), []), (0.1, .responded(1, response("2")), [.adoptURL(1)]),
      (0.2, .received(1, count: 8 * mega), []), (0.2, .ended(1, .clean), [.finish]),
    ]
  }

  static let speedRows: [Row] = [
    Row(
      "a quick file has one request",
      begun() + [
        (0.2, tick, []), (0.3, .received(0, count: 7 * mega), []), (0.3, tick, []),
        (0.4, .received(0, count: mega), []), (0.4, .ended(0, .clean), [.finish]),
      ]),
    Row(
      "a slow one is split, at the other address first",
      begun() + [
        (
          1, tick,
          [
            .ask(1, .address(b), 3 * mega..<5 * mega), .ask(2, .address(a), 5 * mega..<7 * mega),
            .ask(3, .address(b), 7 * mega..<size),
          ]
        )
      ]),
    Row("but not without a strong validator", begun(response("W/1")) + [(1, tick, [])]),
    Row("nor at the rate limit", begun() + [(1, tick, [])]) { $0.rateLimit = mega },
    Row("nor for a stream", begun() + [(1, tick, [])]) { $0.connections = 1 },
    Row(
      "the first connection ends where the second began",
      split + [
        (1, .responded(1, response()), []), (1.1, .received(0, count: 5 * mega), [.drop(0)]),
      ]
    ) { $0.connections = 2 },
    Row(
      "one that is refused takes nothing from the first",
      split + [
        (1, .ended(1, .broken(cut)), [.ask(2, .address(a), 5 * mega..<size)]),
        (1, .ended(2, .broken(cut)), []), (3, tick, []), (4, .received(0, count: 8 * mega), []),
        (4, .ended(0, .clean), [.finish]),
      ]
    ) { $0.connections = 2 },
    Row(
      "one that has finished takes part of the slowest range",
      split + [
        (1, .responded(1, response()), []), (1, .received(0, count: mega), []),
        (2, .received(1, count: 4 * mega), []),
        (2, .ended(1, .clean), [.ask(2, .address(b), 2_726_298..<5 * mega)]),
      ]
    ) { $0.connections = 2 },
    Row(
      "or all of it, if that is far slower",
      split + [
        (1, .responded(1, response()), []), (1.1, .received(1, count: 4 * mega), []),
        (1.1, .ended(1, .clean), [.ask(2, .address(b), mega..<5 * mega)]),
        (1.1, .received(0, count: 5), []),
        (1.1, .responded(2, response(end: 5 * mega)), [.drop(0)]),
      ]
    ) { $0.connections = 2 },
    Row(
      "a trickle that nobody can help starts again at another address",
      trickling(response("W/1")) + [
        (5, tick, [.drop(0), .ask(1, .address(b), nil)]),
        (5, .responded(1, response("W/2")), [.discardBytes]),
      ]),
    Row(
      "a stream goes on there",
      trickling(response()) + [(5, tick, [.drop(0), .ask(1, .address(b), 100..<size)])]
    ) {
      $0.connections = 1
      $0.canTakeBytesBack = false
    },
    Row("unless it cannot be joined", trickling(response("W/1")) + [(5, tick, [])]) {
      $0.canTakeBytesBack = false
    },
  ]

  static let faultRows: [Row] = [
    Row(
      "five seconds of silence end a connection while another address is untried",
      begun() + [
        (5, tick, []),
        (
          5.2, tick,
          [
            .drop(0), .warn(silent(5), at: a, wait: 0),
            .ask(1, .finalURL(avoiding: avoiding(a)), mega..<size),
          ]
        ),
      ]
    ) { $0.connections = 1 },
    Row(
      "and else thirty",
      begun(peers: [a]) + [
        (30, tick, []),
        (
          30.2, tick,
          [
            .drop(0), .warn(silent(30), at: a, wait: 0),
            .ask(1, .finalURL(avoiding: avoiding(a)), mega..<size),
          ]
        ),
      ]
    ) { $0.connections = 1 },
    Row("a slow reader is no silence", begun() + [(40, .timerFired(isHeldBack: true), [])]) {
      $0.connections = 1
    },
    Row(
      "a try that gains nothing is followed by a wait",
      broken(peers: [a]) + [
        (1, .reached(1, a, peers: [a]), []),
        (1, .ended(1, .broken(cut)), [.warn(cut, at: a, wait: 0.5)]), (1.4, tick, []),
        (1.5, tick, [.ask(2, .finalURL(avoiding: avoiding(a)), mega..<size)]),
        (2, .ended(2, .broken(cut, retryAfter: 7)), [.warn(cut, at: nil, wait: 7)]),
      ]),
    Row(
      "--retry counts the tries after a gain",
      broken() + [(1, .ended(1, .broken(cut)), [.fail(cut)])]
    ) { $0.retries = 1 },
    Row("--retry-max-time ends them", begun() + [(2, .ended(0, .broken(cut)), [.fail(cut)])]) {
      $0.retryTime = 1
    },
    Row(
      "a refusal of the first request is final",
      [
        (0, tick, [.ask(0, .typedURL(avoiding: []), nil)]), (0, .reached(0, a, peers: [a, b]), []),
        (0, .ended(0, .refused(forbidden)), [.fail(forbidden)]),
      ]),
    Row(
      "a link that has expired is followed again",
      broken(response(isRedirected: true)) + [
        (
          1, .ended(1, .refused(forbidden)),
          [.ask(2, .typedURL(avoiding: avoiding(a)), mega..<size)]
        )
      ]),
  ]

  static let versionRows: [Row] = [
    Row(
      "another version is set aside while the first may still come",
      broken() + [
        (1, .reached(1, b, peers: [b, a]), []),
        (
          1, .ended(1, .unjoinable(other)),
          [.ask(2, .finalURL(avoiding: avoiding(a, b)), mega..<size)]
        ),
      ]),
    Row(
      "the bytes are given up only when the whole file begins to come",
      broken(peers: [a]) + [
        (1, .reached(1, a, peers: [a]), []),
        (
          1, .ended(1, .unjoinable(other)),
          [
            .warn(Failure(.cannotResume, "other, so the download starts again"), at: a, wait: 0),
            .ask(2, .typedURL(avoiding: avoiding(a)), nil),
          ]
        ),
        (1, .responded(2, response("2")), [.discardBytes, .adoptURL(2)]),
      ]),
    Row(
      "a stream then fails with the first error",
      broken(peers: [a]) + [
        (1, .reached(1, a, peers: [a]), []), (1, .ended(1, .unjoinable(other)), [.fail(cut)]),
      ]
    ) { $0.canTakeBytesBack = false },
    Row(
      "a stored file is confirmed by its last byte",
      [
        (0, .found(PartRecord(version: version(), bytes: ByteRanges([0..<size]))), []),
        (0, tick, [.ask(0, .typedURL(avoiding: []), size - 1..<size)]),
      ]),
    Row(
      "bytes that only a digest could join are not resumed without one",
      [
        (0, .found(PartRecord(version: version().mixed, bytes: ByteRanges([0..<mega]))), []),
        (0, tick, [.ask(0, .typedURL(avoiding: []), nil)]),
      ]),
    Row(
      "after a wrong digest each version is tried whole",
      joinedByDigest + [
        (1, .digestFailed, [.discardBytes, .ask(2, .typedURL(avoiding: avoiding(b)), nil)])
      ]
    ) { $0.joinsBySize = true },
    Row(
      "but one version is not fetched twice",
      begun() + [
        (0.2, .received(0, count: 8 * mega), []), (0.2, .ended(0, .clean), [.finish]),
        (1, .digestFailed, []),
      ]
    ) { $0.joinsBySize = true },
  ]

  @Test(arguments: speedRows + faultRows + versionRows) func givesTheActionsOfItsRow(row: Row) {
    var state = DownloadState(row.rules)
    for (index, (time, event, actions)) in row.steps.enumerated() {
      #expect(
        state.handle(event, at: LoopTime(running: time, listening: time)) == actions,
        "step \(index)")
    }
  }
}
