import Foundation

/// Prints a Markdown table, row by row as the figures come in.
struct Table {
  init(_ title: String, method: String, columns: [String]) {
    say("\n### \(title)\n\n\(method)\n")
    row(columns)
    row(columns.map { _ in "---" })
  }

  func row(_ cells: [String]) { say("| " + cells.joined(separator: " | ") + " |") }

  /// A row for each, with the ratio of the first one's time to its own.
  func compare(_ work: String, _ all: [Contender]) {
    for (index, one) in all.enumerated() {
      let ratio = index == 0 ? "" : Self.ratio(all[0].median / one.median)
      row([work, one.name, Self.time(one.median), ratio])
    }
  }

  /// A row for ours, and one for each peer with our ratio to it and the most that this may be.
  func compare(
    _ work: String, _ ours: Contender, with peers: [(contender: Contender, limit: Double?)]
  ) {
    row([work, ours.name, Self.time(ours.median), "", ""])
    for (peer, limit) in peers {
      let ratio = ours.median / peer.median
      let target = limit.map { Self.target("at most \($0)", isMet: ratio <= $0) } ?? ""
      row([work, peer.name, Self.time(peer.median), Self.ratio(ratio), target])
    }
  }

  static func time(_ seconds: TimeInterval) -> String {
    guard seconds < 1 else { return String(format: "%.2f s", seconds) }
    return String(format: seconds < 0.005 ? "%.2f ms" : "%.1f ms", seconds * 1000)
  }

  static func ratio(_ value: Double) -> String { String(format: "%.2f", value) }

  static func memory(_ mebibytes: Double?) -> String {
    mebibytes.map { String(format: "%.1f MiB", $0) } ?? ""
  }

  static func target(_ text: String, isMet: Bool) -> String {
    "\(text): \(isMet ? "met" : "MISSED")"
  }
}
