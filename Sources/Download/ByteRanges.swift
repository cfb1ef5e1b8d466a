/// A set of offsets in a file, as ranges in order that do not touch.
package struct ByteRanges: Equatable {
  package private(set) var ranges: [Range<Int>] = []

  package init(_ ranges: [Range<Int>] = []) {
    for range in ranges { insert(range) }
  }

  package var count: Int { ranges.reduce(0) { $0 + $1.count } }

  /// One past the last offset.
  package var end: Int { ranges.last?.upperBound ?? 0 }

  mutating func insert(_ new: Range<Int>) {
    guard !new.isEmpty else { return }
    guard new.lowerBound <= end, !ranges.isEmpty else { return ranges.append(new) }
    let first = ranges.firstIndex { $0.upperBound >= new.lowerBound } ?? ranges.count
    let last = ranges[first...].firstIndex { $0.lowerBound > new.upperBound } ?? ranges.count
    let touched = ranges[first..<last]
    let lower = min(new.lowerBound, touched.first?.lowerBound ?? .max)
    let upper = max(new.upperBound, touched.last?.upperBound ?? 0)
    ranges.replaceSubrange(first..<last, with: CollectionOfOne(lower..<upper))
  }

  mutating func remove(_ old: Range<Int>) {
    guard !old.isEmpty else { return }
    ranges = ranges.flatMap {
      [$0.clamped(to: 0..<old.lowerBound), $0.clamped(to: old.upperBound..<Int.max)]
    }.filter { !$0.isEmpty }
  }

  /// The parts of `bounds` that are not in the set.
  func gaps(in bounds: Range<Int>) -> [Range<Int>] {
    zip([0] + ranges.map(\.upperBound), ranges.map(\.lowerBound) + [.max])
      .map { ($0..<$1).clamped(to: bounds) }.filter { !$0.isEmpty }
  }
}
