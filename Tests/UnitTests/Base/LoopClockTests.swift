import Base
import Testing

struct LoopClockTests {
  @Test func waitsAndShortTurnsCountInFull() {
    var clock = LoopClock(at: 100)
    clock.recordWait(from: 100.001, to: 100.031, limit: 0.05)
    #expect(abs(clock.reading(at: 100.032).listening - 0.032) < 1e-9)
    #expect(abs(clock.lostTime(at: 100.032)) < 1e-9)
  }

  @Test func busyLoopRunsInRealTimeAndListensLess() {
    var clock = LoopClock(at: 0)
    for turn in 1...20 {
      clock.recordWait(from: Seconds(turn) / 20, to: Seconds(turn) / 20, limit: 0.05)
    }
    #expect(abs(clock.reading(at: 1).running - 1) < 1e-9)
    #expect(abs(clock.reading(at: 1).listening - 0.2) < 1e-9)
  }

  @Test func blockedTurnIsLeftOut() {
    var clock = LoopClock(at: 0)
    #expect(clock.reading(at: 4) == LoopClock.longestTurn)
    clock.recordWait(from: 4, to: 4, limit: 0.05)
    #expect(clock.reading(at: 4) == LoopClock.longestTurn)
  }

  @Test func stopDuringAWaitCountsLittleLongerThanThatWait() {
    var clock = LoopClock(at: 0)
    clock.recordWait(from: 0, to: 60, limit: 0.05)
    #expect(clock.reading(at: 60) == LoopClock.longestTurn + 0.05)
    #expect(clock.lostTime(at: 60) > 59.9)
  }
}
