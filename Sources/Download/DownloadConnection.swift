import Base

/// What `DownloadState` knows of one request that is under way.
struct DownloadConnection {
  /// A speed is measured over no less than this.
  static let leastMeasuringTime: Seconds = 0.25
  /// It is that of the last one to two such spans.
  private static let measuringSpan: Seconds = 1

  let number: Int
  let place: DownloadState.Place
  /// `nil` if it has asked for the whole file.
  let asked: Range<Int>?
  /// The bytes that it is still to bring.
  var range: Range<Int>
  /// The offset of the next byte of its response.
  private(set) var position: Int
  private(set) var responseEnd = Int.max
  /// The bytes that it has brought.
  private(set) var gained = 0
  private(set) var address: IPAddress?
  /// Empty until its address is known.
  private(set) var peers: [IPAddress?] = []
  /// When its response was accepted, on the running clock.
  private(set) var accepted: Seconds?
  /// Its speed has been that of the output or of the rate limit, and not its own.
  private(set) var wasHeldBack = false
  /// On the listening clock.
  private var lastHeard: Seconds
  private var marks: (older: (time: Seconds, position: Int), newer: (time: Seconds, position: Int))

  init(_ number: Int, to place: DownloadState.Place, for asked: Range<Int>?, at now: LoopTime) {
    self.number = number
    self.place = place
    self.asked = asked
    range = asked ?? 0..<Int.max
    position = range.lowerBound
    lastHeard = now.listening
    marks = ((now.running, position), (now.running, position))
    if case .address(let address) = place { reach(address, among: [address], at: now) }
  }

  var isPinned: Bool { if case .address = place { true } else { false } }

  var hasAddress: Bool { !peers.isEmpty }

  var isAccepted: Bool { accepted != nil }

  /// The rest of its response is of no use. One that has no rest is left to end by itself.
  var isSpent: Bool { isAccepted && range.isEmpty && position < responseEnd }

  func silence(at now: LoopTime) -> Seconds { now.listening - lastHeard }

  /// In bytes a second. `nil` until it has run for long enough.
  func speed(at now: LoopTime) -> Double? {
    guard let accepted, now.running - accepted >= Self.leastMeasuringTime else { return nil }
    return speedSoFar(at: now)
  }

  /// Never zero, so that it can divide.
  func speedSoFar(at now: LoopTime) -> Double {
    max(1, Double(position - marks.older.position) / max(now.running - marks.older.time, 0.001))
  }

  /// The offsets that are wanted of the next `count` bytes.
  func wanted(ofNext count: Int) -> Range<Int> {
    range.clamped(to: position..<position + min(count, .max - position))
  }

  mutating func reach(_ address: IPAddress?, among peers: [IPAddress?], at now: LoopTime) {
    self.address = address
    self.peers = peers
    lastHeard = now.listening
  }

  mutating func accept(endingAt end: Int?, at now: LoopTime) {
    accepted = now.running
    responseEnd = end ?? .max
    lastHeard = now.listening
    marks = ((now.running, position), (now.running, position))
  }

  /// Returns the offsets that it has brought.
  mutating func receive(_ count: Int, at now: LoopTime) -> Range<Int> {
    let new = wanted(ofNext: count)
    position += min(count, .max - position)
    gained += new.count
    if !new.isEmpty { range = new.upperBound..<range.upperBound }
    lastHeard = now.listening
    return new
  }

  /// Leaves these bytes, and all that come after them, to others.
  mutating func yield(_ taken: Range<Int>) {
    guard range.overlaps(taken) else { return }
    range = range.lowerBound..<max(range.lowerBound, taken.lowerBound)
  }

  mutating func tick(at now: LoopTime, isHeldBack: Bool) {
    if isHeldBack, isAccepted {
      lastHeard = now.listening
      wasHeldBack = true
    }
    guard now.running - marks.newer.time >= Self.measuringSpan else { return }
    marks = (marks.newer, (now.running, position))
  }
}
