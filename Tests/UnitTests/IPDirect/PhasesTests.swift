import Base
import IPDirect
import Testing

struct PhasesTests {
  /// The marks that are missing were never reached.
  private func hop(from start: Seconds, _ marks: [Seconds], to end: Seconds) -> Timestamps {
    var timestamps = Timestamps(started: start)
    let stages: [WritableKeyPath<Timestamps, Seconds?>] = [
      \.resolved, \.connected, \.ready, \.firstByte,
    ]
    for (stage, mark) in zip(stages, marks) { timestamps[keyPath: stage] = mark }
    timestamps.ended = end
    return timestamps
  }

  @Test func lengthsAreSummedOverHops() {
    let phases = Phases([
      hop(from: 0, [1, 3, 6, 10], to: 15), hop(from: 15, [16, 16, 16, 18], to: 20),
    ])
    #expect(Phase.allCases.map { phases[$0] } == [2, 2, 3, 6, 7, 18, 20])
  }

  @Test func failedPhaseLastsUntilTheEndAndLaterOnesHaveNoLength() {
    let phases = Phases([hop(from: 0, [1], to: 5)])
    #expect(Phase.allCases.map { phases[$0] } == [1, 4, nil, nil, nil, nil, 5])
  }

  @Test func timeOnADeadConnectionIsWaiting() {
    var again = hop(from: 20, [22, 25, 29, 34], to: 40)
    again.follow(hop(from: 0, [1, 1, 1], to: 20))
    #expect(Phase.allCases.map { Phases([again])[$0] } == [3, 3, 4, 24, 6, 34, 40])
  }

  @Test func partsAddUpEvenIfMarksAreOutOfOrder() {
    var generator = SeededGenerator(seed: 9)
    for _ in 0..<300 {
      let hops = [0.0, 50, 100].map { start in
        let marks = generator.octets(.random(in: 0...4, using: &generator)).map { Seconds($0) }
        return hop(from: start, marks, to: start + 50)
      }
      let phases = Phases(hops)
      let parts = Phase.parts.compactMap { phases[$0] }
      #expect(parts.allSatisfy { $0 >= 0 } && parts.reduce(0, +) == phases[.total])
    }
  }
}
