/// What has to be known of a POSIX extended expression before the C library compiles it.
///
/// The library copies a part once for each repetition, takes exponential time over back references,
/// and reads `\d` as `d`. So those patterns are refused. Other mistakes are left for it to name.
struct PatternShape {
  /// The most parts that a pattern may have once its repetitions are written out.
  static let sizeLimit = 2000
  /// The escaped letters to which the GNU library gives a meaning.
  private static let knownEscapes = Array("wWsSbB".utf8)

  /// Whether a match can be of any length.
  private(set) var isUnbounded = false
  /// The parts so far: of the whole pattern, and of each group that is open.
  private var sizes = [0]
  /// The size of what a repetition would apply to.
  private var lastSize = 0

  init(_ pattern: Bytes) throws(Failure) {
    var index = 0
    while index < pattern.count {
      index = try read(pattern, at: index)
      guard sizes.reduce(sizes.count, +) <= Self.sizeLimit else {
        throw Failure(.usage, "with its repetitions it has more than \(Self.sizeLimit) parts")
      }
    }
  }

  /// Returns the index of the next part.
  private mutating func read(_ pattern: Bytes, at index: Int) throws(Failure) -> Int {
    switch pattern[index] {
    case "\\":
      if let next = pattern.at(index + 1), next.isDigit || next.isLetter,
        !Self.knownEscapes.contains(next)
      {
        let advice = next == "d" ? "; write [0-9]" : ""
        throw Failure(.usage, "\\\(Bytes([next])) is not part of POSIX expressions\(advice)")
      }
      add(1)
      return index + 2
    case "[":
      add(1)
      return Self.end(ofBracketIn: pattern, at: index)
    case "(": sizes.append(0)
    case ")":
      guard sizes.count > 1 else { throw Failure(.usage, "a ) has no ( before it; write \\)") }
      add(sizes.removeLast() + 1)
    case "{":
      let end = pattern.offset(of: "}", from: index) ?? pattern.count
      let bounds = pattern.slice(index + 1..<end)
      isUnbounded = isUnbounded || bounds.hasSuffix(",")
      let count = bounds.fields(",").compactMap(\.wholeNumber).max() ?? 1
      repeatLast(times: min(count, Self.sizeLimit) + (bounds.hasSuffix(",") ? 1 : 0))
      return end + 1
    case "*", "+":
      isUnbounded = true
      repeatLast(times: pattern[index] == "+" ? 2 : 1)
    case "?": repeatLast(times: 1)
    default: add(1)
    }
    return index + 1
  }

  private mutating func add(_ size: Int) {
    sizes[sizes.count - 1] += size
    lastSize = size
  }

  private mutating func repeatLast(times: Int) {
    sizes[sizes.count - 1] -= lastSize
    add(lastSize * max(times, 1) + 1)
  }

  /// A `]` that comes first, or that ends a class such as `[:digit:]`, does not end the brackets.
  private static func end(ofBracketIn pattern: Bytes, at start: Int) -> Int {
    var index = start + (pattern.has("^", at: start + 1) ? 2 : 1)
    if pattern.has("]", at: index) { index += 1 }
    while let byte = pattern.at(index), byte != "]" {
      if byte == "[", let mark = pattern.at(index + 1), ":.=".utf8.contains(mark) {
        index = (pattern.offset(of: Bytes([mark]) + "]", from: index + 2) ?? pattern.count) + 1
      }
      index += 1
    }
    return index + 1
  }
}
