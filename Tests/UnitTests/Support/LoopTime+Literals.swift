import Base

/// In a table, a number is a time at which the process has never been busy, so that both clocks read alike.
extension LoopTime: ExpressibleByFloatLiteral, ExpressibleByIntegerLiteral {
  init(_ time: Seconds) { self.init(running: time, listening: time) }
  package init(floatLiteral time: Double) { self.init(time) }
  package init(integerLiteral time: Int) { self.init(Seconds(time)) }

  /// When a timer fires in such a process.
  var earliest: Seconds { min(running, listening) }

  func isDue(exactlyAt now: LoopTime) -> Bool {
    min(running - now.running, listening - now.listening) == 0
  }

  /// The process has been busy for most of this time, and has listened for a tenth of it.
  static func busy(_ time: Seconds) -> LoopTime { LoopTime(running: time, listening: time / 10) }
}
