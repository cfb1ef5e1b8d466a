import Base
import IPDirect

/// Each hop's phases as bars on one time line.
struct Waterfall {
  private static let barWidth = 52

  let record: TransferRecord

  private var total: Seconds { record.phases[.total] ?? 0 }

  func write(to page: inout Page) {
    guard let origin = record.hops.first?.timestamps.started else {
      return page.add(heading: record.title)
    }
    for hop in record.hops {
      page.add(heading: "\(hop.method) \(hop.url)")
      page.add(summary(of: hop), indent: 2)
      for attempt in hop.attempts {
        guard let failure = attempt.failure, hop.timestamps.ready != nil else { continue }
        page.add("tried \(attempt.candidate.described): \(failure.message)", .notable, indent: 2)
      }
      var start = hop.timestamps.started - origin
      let phases = hop.phases
      for phase in Phase.parts {
        guard let length = phases[phase] else { break }
        if phase != .tls || hop.url.isHTTPS {
          page.add(line: [label(phase, length)] + bar(from: start, length: length))
        }
        start += length
      }
    }
    let firstByte = record.phases[.ttfb].map { "first byte after \($0.inMilliseconds)" }
    page.add(line: [label(.total, total, .strong), Span(firstByte ?? "no reply")])
  }

  private func summary(of hop: HopRecord) -> String {
    let response = hop.response.map { "HTTP/\(hop.info.httpVersion) \($0.status)" } ?? "no reply"
    guard let candidate = hop.candidate else { return "no address" }
    let isReused = hop.timestamps.ready != nil && hop.info.connections == 0
    return "\(response) at \(candidate.described)\(isReused ? ", connection reused" : "")"
  }

  private func label(_ phase: Phase, _ length: Seconds, _ style: Span.Style = .plain) -> Span {
    Span("  \(phase.rawValue.padded(right: 8)) \(length.inMilliseconds.padded(left: 12))  ", style)
  }

  /// A phase that is too short for a column of its own is a dot.
  private func bar(from start: Seconds, length: Seconds) -> [Span] {
    func column(_ time: Seconds) -> Int {
      total > 0 ? min(Self.barWidth, Int((time / total * Double(Self.barWidth)).rounded())) : 0
    }
    let count = column(start + length) - column(start)
    let offset = min(column(start), Self.barWidth - 1)
    let mark = count > 0 && column(length) > 0 ? String(repeating: "#", count: count) : "."
    return [
      Span("|", .faint), Span(.spaces(offset)), Span(mark, .figure),
      Span(.spaces(Self.barWidth - offset - mark.count)), Span("|", .faint),
    ]
  }
}
