import Base
import Testing

struct ListeningClockTests {
  @Test func waitsAndShortTurnsCountInFull() {
    var clock = ListeningClock(at: 100)
    clock.recordWait(from: 100.001, to: 100.031, limit: 0.05)
    #expect(abs(clock.reading(at: 100.032) - 0.032) < 1e-9)
    #expect(abs(clock.lostTime(at: 100.032)) < 1e-9)
  }

  @Test func blockedTurnIsLeftOut() {
    var clock = ListeningClock(at: 0)
    #expect(clock.reading(at: 4) == ListeningClock.longestTurn)
    clock.recordWait(from: 4, to: 4, limit: 0.05)
    #expect(clock.reading(at: 4) == ListeningClock.longestTurn)
  }

  @Test func stopDuringAWaitCountsNoLongerThanThatWait() {
    var clock = ListeningClock(at: 0)
    clock.recordWait(from: 0, to: 60, limit: 0.05)
    #expect(clock.reading(at: 60) < 0.06 && clock.lostTime(at: 60) > 59.9)
  }
}
