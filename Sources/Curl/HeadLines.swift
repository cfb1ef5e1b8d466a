import Base

/// The header lines of the latest response, as libcurl has passed them to the callback. libcurl has a
/// call that lists the headers, but it takes quadratic time.
///
/// It keeps its memory from one response to the next, since a line is mostly read once and dropped.
struct HeadLines {
  /// The line that was added last.
  private(set) var latest = Bytes()
  private var text = Bytes()
  /// Where each line lies in `text`.
  private var lines: [Range<Int>] = []
  /// False before a status line and after the empty line, where a trailer's lines come.
  private var isOpen = false

  mutating func clear() {
    text.array.removeAll(keepingCapacity: true)
    lines.removeAll(keepingCapacity: true)
    isOpen = false
  }

  mutating func add(_ line: UnsafeRawBufferPointer) {
    latest.array.removeAll(keepingCapacity: true)
    latest.array += line
    if isOpen {
      isOpen = !latest.isEndOfHead
      guard isOpen else { return }
      lines.append(text.count..<text.count + line.count)
      text.array += line
    } else if latest.isStatusLine {
      clear()
      isOpen = true
    }
  }

  var headers: [Header] {
    var fields: [(name: Bytes, value: Bytes)] = []
    for line in lines.map(text.slice) {
      if line.first?.isSpace == true, !fields.isEmpty {
        fields[fields.count - 1].value += " " + line.trimmed
      } else if let (name, value) = line.cut(at: ":") {
        fields.append((name, value.trimmed))
      }
    }
    return fields.map { Header(name: $0.name, value: $0.value.trimmed) }
  }
}

extension Bytes {
  /// For a line that libcurl has passed to the header callback.
  package var isStatusLine: Bool { array.starts(with: "http/".utf8) { $0.lowercased == $1 } }
  package var isEndOfHead: Bool { count <= 2 && array.allSatisfy(\.isSpace) }
}
