import Base
import Curl
import IPDirect

/// One line on stderr for the transfer under way, or for all of them under `-Z`.
final class ProgressMeter {
  /// After this long without a new byte, the line says what is being waited for.
  private static let stallTime: Seconds = 1.5

  private let console: Console
  private let loop: EventLoop
  private let environment: Environment
  private let isBarOnly: Bool
  /// A log need not be redrawn as often as a terminal.
  private let interval: Seconds
  private var timer: EventLoop.Timer?
  private var started: Seconds = 0
  /// The totals of the last five seconds, from which the current rate is computed.
  private var samples: [(time: Seconds, bytes: Int)] = []

  private var lastMovement: Seconds = 0

  init(console: Console, loop: EventLoop, environment: Environment, isBarOnly: Bool) {
    self.console = console
    self.loop = loop
    self.environment = environment
    self.isBarOnly = isBarOnly
    interval = console.file.isTerminal ? 0.2 : 1
  }

  var isRunning: Bool { timer != nil }

  /// `state` gives the bytes so far, and a remark to end the line with.
  func start(_ state: @escaping () -> (Progress, String)) {
    started = Clock.now
    lastMovement = started
    samples = [(started, 0)]
    schedule(state)
  }

  /// Draws the final line, unless the transfer failed before any byte was moved.
  func stop(_ progress: Progress, remark: String, succeeded: Bool) {
    guard isRunning else { return }
    timer = nil
    let moved = progress.downloaded + progress.uploaded
    guard succeeded || moved > 0 else { return console.write("") }
    let elapsed = Clock.now - started
    let reading = MeterReading(
      moved: moved, total: succeeded ? moved : progress.total,
      rate: Double(moved - progress.kept) / max(elapsed, 0.001),
      time: "in " + Self.duration(elapsed), remark: remark)
    console.draw(progress: reading.line(width: width, isBarOnly: isBarOnly), isFinal: true)
  }

  private var width: Int { Terminal(console.file, environment: environment).width - 1 }

  private func schedule(_ state: @escaping () -> (Progress, String)) {
    timer = loop.after(interval) { [weak self] in
      guard let self else { return }
      let (progress, remark) = state()
      let moved = progress.downloaded + progress.uploaded
      let fetched = moved - progress.kept
      if fetched != samples.last?.bytes { lastMovement = Clock.now }
      samples =
        samples.filter { Clock.now - $0.time < 5 && $0.bytes <= fetched } + [(Clock.now, fetched)]
      let rate = Double(fetched - samples[0].bytes) / max(Clock.now - samples[0].time, 0.001)
      let left = progress.total.flatMap { rate > 0 ? Double(max(0, $0 - moved)) / rate : nil }
      var reading = MeterReading(
        moved: moved, total: progress.total, rate: rate,
        time: left.map { Self.duration($0) + " left" } ?? Self.duration(Clock.now - started),
        remark: remark, addresses: progress.addresses)
      if Clock.now - lastMovement >= Self.stallTime {
        reading.stall =
          "waiting \(Self.duration(Clock.now - lastMovement)) for \(progress.wait.rawValue)"
      }
      console.draw(progress: reading.line(width: width, isBarOnly: isBarOnly), isFinal: false)
      schedule(state)
    }
  }

  private static func duration(_ time: Seconds) -> String {
    guard time >= 1 else { return time.fixed(2) + "s" }
    guard time < 360_000 else { return "days" }
    let whole = Int(time.rounded())
    func two(_ number: Int) -> String { String(number).padded(left: 2, with: "0") }
    return (whole >= 3600 ? "\(whole / 3600):\(two(whole / 60 % 60))" : "\(whole / 60)")
      + ":\(two(whole % 60))"
  }
}

private struct MeterReading {
  /// What the addresses leave for the bar and the spaces.
  private static let roomForBar = 12

  let moved: Int
  let total: Int?
  let rate: Double
  let time: String
  let remark: String
  var addresses: [IPAddress] = []
  /// It takes the place of the rate and the time.
  var stall: String?

  /// On a narrow terminal the bar is dropped first, and then the figures from the right.
  func line(width: Int, isBarOnly: Bool) -> String {
    let share = total.map { $0 > 0 ? min(1, Double(moved) / Double($0)) : 1 }
    var figures =
      share.map {
        [
          (isBarOnly ? ($0 * 100).fixed(1) : String(Int($0 * 100))).padded(left: isBarOnly ? 5 : 3)
            + "%"
        ]
      } ?? []
    if !isBarOnly || share == nil {
      let size =
        Self.size(Double(moved))
        + (total.flatMap { $0 > moved ? " of " + Self.size(Double($0)) : nil } ?? "")
      figures.append(
        size.padded(left: remark.isEmpty && addresses.isEmpty && share != nil ? 22 : 9))
      figures +=
        stall.map { [$0] } ?? [(Self.size(rate) + "/s").padded(left: 11), time.padded(left: 10)]
      if !remark.isEmpty { figures.append(remark) }
      if !addresses.isEmpty {
        let room = width - figures.joined(separator: "  ").count - Self.roomForBar
        figures.append(addressList(within: room))
      }
    }
    while figures.count > 1, figures.joined(separator: "  ").count > width { figures.removeLast() }
    let text = figures.joined(separator: "  ")
    let room = width - text.count - (isBarOnly ? 1 : 3)
    guard let share, room >= 5 else { return String(text.prefix(width)) }
    let bar = String(repeating: "#", count: Int(share * Double(room))).padded(right: room)
    return (isBarOnly ? bar : "[\(bar)]") + " " + text
  }

  /// As many as fit, and the number of the others.
  private func addressList(within room: Int) -> String {
    func list(_ count: Int) -> String {
      addresses.prefix(count).map(\.description).joined(separator: " ")
        + (count < addresses.count ? " +\(addresses.count - count)" : "")
    }
    return list((1...addresses.count).last { list($0).count <= room } ?? 1)
  }

  private static func size(_ bytes: Double) -> String {
    let (value, unit) = bytes.scaled(
      to: ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"], below: 999.95)
    return value.fixed(unit == "B" ? 0 : 1) + " " + unit
  }
}

extension Progress {
  /// Both directions together; `nil` while a body of unknown size is moving.
  var total: Int? {
    guard downloadSize != nil || downloaded == 0, uploadSize != nil || uploaded == 0,
      downloadSize != nil || uploadSize != nil
    else { return nil }
    let sum = (downloadSize ?? 0).addingReportingOverflow(uploadSize ?? 0)
    return sum.overflow ? nil : sum.partialValue
  }
}
