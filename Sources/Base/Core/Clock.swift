import CSystem
import Glibc

/// A length of time, or a reading of one of the clocks.
package typealias Seconds = Double

/// The system's clocks.
package enum Clock {
  /// The monotonic clock, for measuring and for deadlines.
  package static var now: Seconds { read(CLOCK_MONOTONIC) }
  /// Seconds since 1970. This clock can be set forward or back.
  package static var wall: Seconds { read(CLOCK_REALTIME) }
  /// Since the machine started, counting the time that it slept.
  package static var uptime: Seconds { read(CLOCK_BOOTTIME) }

  private static func read(_ clock: clockid_t) -> Seconds {
    var time = timespec()
    clock_gettime(clock, &time)
    return Seconds(time.tv_sec) + Seconds(time.tv_nsec) / 1e9
  }

  /// Seconds since 1970 as RFC 3339 writes them, in UTC and with milliseconds.
  package static func timestamp(_ time: Seconds) -> String {
    let milliseconds = Int((time * 1000).rounded())
    let fraction = String(milliseconds % 1000).padded(left: 3, with: "0")
    return format(milliseconds / 1000, as: "%Y-%m-%dT%H:%M:%S") + ".\(fraction)Z"
  }

  /// Reads what `timestamp` has written. A time in another zone gives `nil`, and not a wrong hour.
  package static func time(ofTimestamp text: String) -> Seconds? {
    let time = ipcurl_parse_timestamp(text)
    return time >= 0 && text.hasSuffix("Z") ? time : nil
  }

  /// Formats seconds since 1970 with `strftime`.
  package static func format(_ time: Int, as pattern: String, local: Bool = false) -> String {
    var seconds = time_t(time)
    var parts = tm()
    _ = local ? localtime_r(&seconds, &parts) : gmtime_r(&seconds, &parts)
    var text = [CChar](repeating: 0, count: 128 + 16 * pattern.utf8.count)
    return strftime(&text, text.count, pattern, &parts) > 0 ? Bytes(cString: text).string : ""
  }
}

/// A reading of two clocks in milliseconds, as it is stored to tell later how much time has passed.
package struct ClockReading: Equatable {
  package let wall: Int
  package let uptime: Int

  package init(wall: Seconds = Clock.wall, uptime: Seconds = Clock.uptime) {
    self.init(milliseconds: (Int(max(0, wall) * 1000), Int(uptime * 1000)))
  }

  package init(milliseconds: (wall: Int, uptime: Int)) { (wall, uptime) = milliseconds }

  /// A wall clock that was set back understates it, and so does the uptime after a reboot, so the larger of
  /// the two counts. `nil` if the wall clock is earlier than it was.
  package func age(at now: ClockReading) -> Seconds? {
    let byWall = Seconds(now.wall) - Seconds(wall)
    return byWall > -1000 ? max(0, byWall, Seconds(now.uptime) - Seconds(uptime)) / 1000 : nil
  }
}

extension Seconds {
  /// Whole milliseconds, rounded up, and capped at what a C `int` holds.
  package var wholeMilliseconds: Int {
    Int(Swift.min(Swift.max(self * 1000, 0), Double(Int32.max)).rounded(.up))
  }

  /// For a message about a wait: `2 s` or `0.5 s`.
  package var inSeconds: String { fixed(rounded() == self ? 0 : 1) + " s" }

  /// For a message: `12.3 ms`.
  package var inMilliseconds: String { (self * 1000).fixed(1) + " ms" }
}
