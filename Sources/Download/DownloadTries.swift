import Base

/// Counts the tries of a download that gain nothing, and says when the next may start.
///
/// A try ends when the last connection has failed. It has gained if more of the file is held than ever
/// before, so a server that breaks off at the same place each time is given up too.
struct DownloadTries {
  private static let usualLimit = 5
  private static let firstDelay: Seconds = 0.5
  private static let longestDelay: Seconds = 600

  /// All the tries after the first.
  private(set) var retries = 0
  /// On the running clock.
  private(set) var nextStart: Seconds = 0
  var firstFailure: Failure?
  /// The run is ending, so no further try may start.
  var isStopped = false
  private var mostHeld = 0
  private var fruitless = 0
  private var retriesSinceGain = 0
  private var started: Seconds?

  mutating func noteStart(holding held: Int, at now: Seconds) {
    guard started == nil else { return }
    started = now
    mostHeld = held
  }

  mutating func forgetGains() { mostHeld = 0 }

  /// Whether the download would be given up if the try that is under way ended now.
  func isLast(holding held: Int, under rules: DownloadRules) -> Bool {
    let hasGained = held > mostHeld
    guard !isStopped else { return true }
    guard let limit = rules.retries else { return !hasGained && fruitless + 1 >= Self.usualLimit }
    return (hasGained ? 0 : retriesSinceGain) >= limit
  }

  /// Returns the wait before the next try, or `nil` if there is none.
  ///
  /// - Parameter hasAlternative: An address is left that has not failed.
  mutating func fail(
    holding held: Int, hasAlternative: Bool, retryAfter: Seconds?, under rules: DownloadRules,
    at now: Seconds
  ) -> Seconds? {
    guard !isLast(holding: held, under: rules) else { return nil }
    let hasGained = held > mostHeld
    mostHeld = max(mostHeld, held)
    fruitless = hasGained ? 0 : fruitless + 1
    retriesSinceGain = hasGained ? 1 : retriesSinceGain + 1
    let backoff = fruitless == 0 ? 0 : Self.firstDelay * Seconds(1 << min(fruitless - 1, 20))
    let wait =
      hasAlternative ? 0 : min(retryAfter ?? rules.retryDelay ?? backoff, Self.longestDelay)
    guard now + wait - (started ?? now) < rules.retryTime ?? .infinity else { return nil }
    retries += 1
    nextStart = now + wait
    return wait
  }
}
