import Base

/// Says when a transfer has had its share of one turn of the loop. It is a value, and is told the time.
///
/// libcurl 7.88 reads up to a hundred times for one transfer before it looks at the next. Beside thirty fast
/// downloads, each step of a lookup or a handshake would then wait a quarter of a second.
package struct TurnShare {
  /// One turn of the loop, as the transfers see it.
  package struct Turn {
    var started: Seconds
    /// The one before was long.
    var followsLongTurn = false
    var transfers = 0

    /// Follows this one, whose work ended at `end`.
    func next(endedAt end: Seconds, startingAt start: Seconds, transfers: Int) -> Turn {
      Turn(
        started: start, followsLongTurn: end - started > TurnShare.longTurn, transfers: transfers)
    }
  }

  /// To pause a transfer has a cost, so none yields until a turn takes this long.
  private static let longTurn: Seconds = 0.02
  /// What all the transfers together then get.
  private static let sharedTime: Seconds = 0.03

  /// When the transfer first got bytes in the latest turn in which it got any.
  private var firstBytes = -Seconds.infinity

  package init() {}

  /// Call when the transfer has got some bytes.
  package mutating func isUsedUp(in turn: Turn, at now: Seconds) -> Bool {
    if firstBytes < turn.started { firstBytes = now }
    return turn.transfers > 1 && (turn.followsLongTurn || now - turn.started > Self.longTurn)
      && now - firstBytes > Self.sharedTime / Seconds(turn.transfers)
  }
}
