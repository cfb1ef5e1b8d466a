import Base
import Testing

@testable import Curl

struct TurnShareTests {
  @Test(arguments: [
    (20, true, 0.002, true), (20, true, 0.0005, false), (20, false, 0.002, false),
    (20, false, 0.021, true),
    (1, true, 5, false),
  ])
  func transferYieldsOnlyInALongTurnAmongOthers(
    transfers: Int, followsLongTurn: Bool, used: Seconds, yields: Bool
  ) {
    var share = TurnShare()
    let turn = TurnShare.Turn(started: 100, followsLongTurn: followsLongTurn, transfers: transfers)
    _ = share.isUsedUp(in: turn, at: 100)
    #expect(share.isUsedUp(in: turn, at: 100 + used) == yields)
  }

  @Test func eachTurnBringsANewShare() {
    var share = TurnShare()
    let first = TurnShare.Turn(started: 0, transfers: 20)
    _ = share.isUsedUp(in: first, at: 0)
    let second = first.next(endedAt: 0.5, startingAt: 0.5, transfers: 20)
    let answers = [0.501, 0.505].map { share.isUsedUp(in: second, at: $0) }
    #expect(answers == [false, true])
  }
}
