import Base

/// Draws a `Chart` for `HTMLFormat`, whose style sheet has the colours. Each route has a row with its name,
/// and each phase a pattern, so nothing is told by colour alone.
struct SVGChart {
  /// Narrow enough that its text is legible on a phone.
  private static let width = 360.0
  private static let plot = 104.0...346.0
  private static let fills = [
    "class=\"main ink\"", "class=\"blank ink\"", "class=\"ink\" fill=\"url(#stripes)\"",
    "class=\"soft ink\"",
    "class=\"ink\" fill=\"url(#dots)\"",
  ]

  /// To stand once in the page.
  static let patterns = """
    <svg class="patterns" width="0" height="0" aria-hidden="true"><defs>
    <pattern id="stripes" width="4" height="4" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">\
    <rect class="main" width="1.6" height="4"/></pattern>
    <pattern id="dots" width="4" height="4" patternUnits="userSpaceOnUse">\
    <circle class="main" cx="2" cy="2" r="1"/></pattern>
    </defs></svg>
    """

  private var shapes = ""
  /// Of what has been drawn.
  private var height = 0.0

  static func figure(of chart: Chart) -> String {
    var svg = SVGChart()
    let caption =
      switch chart {
      case .spread(let rows): svg.draw(spreads: rows)
      case .phases(let legend, let rows): svg.draw(phases: rows, legend: legend)
      case .timeline(let timeline): svg.draw(timeline)
      }
    return "<figure><figcaption>\(caption)</figcaption><svg role=\"img\" aria-label=\"\(caption)\""
      + " viewBox=\"0 0 \(width.units) \(svg.height.units)\">\(svg.shapes)</svg></figure>"
  }

  // MARK: The charts, each of which returns its caption

  private mutating func draw(spreads rows: [Chart.Spread]) -> String {
    let scale = Scale(reaching: rows.map { $0.quantile(0.95) }.max() ?? 0)
    addGrid(scale, rows: rows.count)
    for (index, row) in rows.enumerated() {
      let y = addName(row.name, row: index)
      let x = [0.05, 0.25, 0.5, 0.75, 0.95].map { Self.x(scale.share(of: row.quantile($0))) }
      addPath("M\(x[0].units) \(y.units)H\(x[4].units)", "ink")
      addBox(x: x[1], y: y - 6, width: x[3] - x[1], Self.fills[3])
      addPath("M\(x[2].units) \((y - 9).units)v18", "ink")
    }
    return "Spread of the total, in ms: the median, the middle half, and the middle 90%."
  }

  private mutating func draw(phases rows: [(name: String, lengths: [Seconds])], legend: [String])
    -> String
  {
    let scale = Scale(reaching: rows.map { $0.lengths.reduce(0, +) }.max() ?? 0)
    addGrid(scale, rows: rows.count)
    for (index, row) in rows.enumerated() {
      let y = addName(row.name, row: index)
      var start = 0.0
      for (length, fill) in zip(row.lengths, Self.fills) {
        let left = Self.x(scale.share(of: start))
        start += length
        addBox(x: left, y: y - 6, width: Self.x(scale.share(of: start)) - left, fill)
      }
    }
    for (index, name) in legend.enumerated() {
      let x = 4 + 70 * Double(index)
      addBox(x: x, y: height + 4, width: 12, Self.fills[index])
      addText(name, x: x + 16, y: height + 14, isTick: true)
    }
    height += 20
    return "The median of each phase, in ms."
  }

  private mutating func draw(_ timeline: Chart.Timeline) -> String {
    let scale = Scale(reaching: timeline.rows.flatMap(\.buckets).compactMap(\.median).max() ?? 0)
    for row in timeline.rows {
      let base = height + 32
      addText(row.name.fitted(to: 15), x: 0, y: base - 8)
      addPath("M\(Self.x(0).units) \(base.units)H\(Self.x(1).units)", "grid")
      var line = ""
      var bars = ""
      var continues = false
      for (index, bucket) in row.buckets.enumerated() {
        let x = Self.x(Double(index) / Double(row.buckets.count - 1)).units
        if let median = bucket.median {
          // A line of no length shows as a dot.
          let point = "\(x) \((base - 30 * scale.share(of: median)).units)"
          line += continues ? "L\(point)" : "M\(point)h0"
        }
        continues = bucket.median != nil
        if bucket.failedShare > 0 {
          bars += "M\(x) \((base + 1).units)v\((2 + 10 * bucket.failedShare).units)"
        }
      }
      addPath(line, "stroke")
      addPath(bars, "failed")
      height += 48
    }
    let (start, end) = (timeline.period.lowerBound, timeline.period.upperBound)
    let pattern = end - start > 86400 ? "%b %d %H:%M" : end - start > 600 ? "%H:%M" : "%H:%M:%S"
    for (share, anchor) in [(0.0, "start"), (0.5, "middle"), (1, "end")] {
      let time = Clock.format(Int(start + share * (end - start)), as: pattern)
      addText(time, x: Self.x(share), y: height + 10, anchor: anchor, isTick: true)
    }
    addText("UTC", x: 0, y: height + 10, isTick: true)
    height += 14
    return
      "Over time: the median total, from 0 to \(scale.label(scale.limit)) ms. Bars below it are failures."
  }

  // MARK: Their parts

  /// An axis from zero to a round number of milliseconds.
  private struct Scale {
    let step: Seconds
    let limit: Seconds

    init(reaching greatest: Seconds) {
      var power = 0.0001
      while power * 25 < greatest { power *= 10 }
      step = [1, 2, 5].map { $0 * power }.first { $0 * 5 >= greatest } ?? 5 * power
      limit = max(1, (greatest / step).rounded(.up)) * step
    }

    func share(of time: Seconds) -> Double { min(1, time / limit) }

    func label(_ time: Seconds) -> String { (time * 1000).fixed(step < 0.001 ? 1 : 0) }
  }

  private static func x(_ share: Double) -> Double {
    plot.lowerBound + share * (plot.upperBound - plot.lowerBound)
  }

  private mutating func addGrid(_ scale: Scale, rows: Int) {
    let bottom = 24 * Double(rows)
    for tick in stride(from: 0, through: scale.limit + scale.step / 2, by: scale.step) {
      let x = Self.x(scale.share(of: tick))
      addPath("M\(x.units) 0V\(bottom.units)", "grid")
      addText(scale.label(tick), x: x, y: bottom + 13, anchor: "middle", isTick: true)
    }
    height = bottom + 18
  }

  /// Returns the middle of the row.
  private mutating func addName(_ name: String, row: Int) -> Double {
    let middle = 24 * Double(row) + 12
    addText(name.fitted(to: 15), x: 0, y: middle + 4)
    return middle
  }

  private mutating func addText(
    _ text: String, x: Double, y: Double, anchor: String? = nil, isTick: Bool = false
  ) {
    let attributes =
      (isTick ? " class=\"tick\"" : "") + (anchor.map { " text-anchor=\"\($0)\"" } ?? "")
    shapes += "<text x=\"\(x.units)\" y=\"\(y.units)\"\(attributes)>\(text.xmlEscaped)</text>"
  }

  private mutating func addPath(_ path: String, _ style: String) {
    if !path.isEmpty { shapes += "<path class=\"\(style)\" d=\"\(path)\"/>" }
  }

  private mutating func addBox(x: Double, y: Double, width: Double, _ fill: String) {
    shapes +=
      "<rect \(fill) x=\"\(x.units)\" y=\"\(y.units)\" width=\"\(width.units)\" height=\"12\"/>"
  }
}

extension Double {
  /// As a coordinate.
  fileprivate var units: String { fixed(rounded() == self ? 0 : 1) }
}
