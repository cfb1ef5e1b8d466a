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

  static func time(_ seconds: TimeInterval) -> String {
    seconds < 1 ? String(format: "%.1f ms", seconds * 1000) : String(format: "%.2f s", seconds)
  }

  static func ratio(_ value: Double) -> String { String(format: "%.2f", value) }

  static func memory(_ mebibytes: Double?) -> String {
    mebibytes.map { String(format: "%.1f MiB", $0) } ?? ""
  }

  static func target(_ text: String, isMet: Bool) -> String {
    "\(text): \(isMet ? "met" : "MISSED")"
  }
}
