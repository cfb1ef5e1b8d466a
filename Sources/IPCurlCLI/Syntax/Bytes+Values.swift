import Base
import Curl

/// The kinds of value that flags take. The parser puts the flag's name before these errors.
extension Bytes {
  /// Long enough for anything real, and short enough that no arithmetic on it overflows.
  private static let maxSeconds: Seconds = 2_000_000

  func usageError(_ expected: String) -> Failure {
    Failure(.usage, "expected \(expected), not '\(maskingSecrets.taking(60))'")
  }

  func integer(in range: ClosedRange<Int> = 0...Int(Int32.max)) throws(Failure) -> Int {
    let number =
      removingPrefix("-")?.wholeNumber.map { -$0 } ?? (removingPrefix("+") ?? self).wholeNumber
    guard let number, range.contains(number) else {
      throw usageError("a whole number from \(range.lowerBound) to \(range.upperBound)")
    }
    return number
  }

  func seconds() throws(Failure) -> Seconds {
    guard let number = decimalNumber, number <= 1e15 else {
      throw usageError("a number of seconds")
    }
    return Swift.min(number, Self.maxSeconds)
  }

  /// For ipcurl's own options, which also take a unit.
  func time() throws(Failure) -> Seconds {
    guard let time = timeWithUnit ?? decimalNumber else {
      throw usageError("a number of seconds, or a time such as 100ms or 5m")
    }
    return Swift.min(time, Self.maxSeconds)
  }

  /// As in curl, zero is no limit.
  func timeLimit() throws(Failure) -> Seconds? {
    let limit = try seconds()
    return limit > 0 ? limit : nil
  }

  /// A count of bytes, with K, M, G, T or P for powers of 1024.
  func size() throws(Failure) -> Int {
    let power = last.flatMap { Array("bkmgtp".utf8).firstIndex(of: $0.lowercased) }
    guard let number = (power == nil ? self : taking(count - 1)).decimalNumber,
      let size = Int(exactly: (number * Double(1 << (10 * (power ?? 0)))).rounded(.down))
    else { throw usageError("a size such as 500, 100K or 2M") }
    return size
  }

  func nonEmpty() throws(Failure) -> Bytes {
    guard !isEmpty else { throw Failure(.usage, "the value is empty") }
    return self
  }

  /// Text for a header or the request line. A line end that came along from a file is dropped; one
  /// within would start a header of its own.
  func oneLine() throws(Failure) -> Bytes {
    var line = self
    while let last = line.last, last == "\r" || last == "\n" { line.array.removeLast() }
    guard !line.array.contains(where: { $0 == "\r" || $0 == "\n" || $0 == 0 }) else {
      throw Failure(.usage, "the value holds a line break, which would end the header")
    }
    return line
  }

  /// A colon may follow it. A `*` is refused, because it is meant as a wildcard and would be none.
  func nameOfHeader() throws(Failure) -> Bytes {
    let name = (trimmed.removingSuffix(":") ?? self).trimmed
    guard name.isToken, !name.includes("*") else { throw usageError("a header's name") }
    return name
  }

  func choice<Value>(_ choices: KeyValuePairs<String, Value>) throws(Failure) -> Value {
    guard let match = choices.first(where: { equalsIgnoringCase(Bytes($0.key)) }) else {
      throw usageError("one of " + choices.map(\.key).joined(separator: ", "))
    }
    return match.value
  }

  /// Applies a `--proto` list such as `=https` or `-all,+http`. Other protocols are never allowed.
  func schemes() throws(Failure) -> [String] {
    let known = ["http", "https"]
    var allowed = known
    for entry in fields(",").map(\.trimmed.lowercased) where !entry.isEmpty {
      let name = entry[0].isLetter ? entry : entry.dropping(1)
      let named = name == "all" ? known : known.filter { Bytes($0) == name }
      switch entry[0] {
      case "=": allowed = named
      case "-": allowed.removeAll(where: named.contains)
      case let first where first == "+" || first.isLetter: allowed += named
      default: throw usageError("a list such as '=https' or '-all,+http'")
      }
    }
    return allowed
  }

  /// `FILE[:PASSWORD]`, where a backslash keeps a colon in the file's name.
  func certificateAndPassword() -> (file: Bytes, password: Bytes?) {
    guard !lowercased.hasPrefix("pkcs11:") else { return (self, nil) }
    var file = Bytes()
    var index = 0
    while let byte = at(index), byte != ":" {
      if byte == "\\", has(":", at: index + 1) || has("\\", at: index + 1) { index += 1 }
      file.append(self[index])
      index += 1
    }
    return (file, index + 1 < count ? dropping(index + 1) : nil)
  }
}
