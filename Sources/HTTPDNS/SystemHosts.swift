import Base

/// Which names `/etc/hosts` lists, by the C library's own rules, since that then looks them up.
///
/// Block lists make the file long, and most runs ask about few names. So it is searched for the first
/// few, and only then read into a table.
package final class SystemHosts {
  package enum Listing: Equatable {
    case listed
    /// A line has the name, and the system cannot read that line.
    case unreadable(line: Int)
    case absent
  }

  private static let searchLimit = 16

  private let text: Bytes
  private var searches = 0
  private lazy var table = Self.table(of: TextLines(text).lazy.map { ($0.text, $0.number) })

  /// The file counts as empty if it cannot be read.
  package init(text: Bytes? = nil) {
    self.text =
      (text ?? (try? FileSystem.read("/etc/hosts", limit: TextFile.sizeLimit)) ?? "").lowercased
  }

  package func listing(of name: Hostname) -> Listing {
    searches += 1
    guard searches <= Self.searchLimit else { return table[name.bytes] ?? .absent }
    var lines: [(Bytes, Int)] = []
    var end = 0
    while let match = text.offset(of: name.bytes, from: end) {
      let start = text.array[..<match].lastIndex(of: 0x0A).map { $0 + 1 } ?? 0
      end = text.offset(of: "\n", from: match) ?? text.count
      lines.append((text.slice(start..<end), 0))
    }
    let found = Self.table(of: lines)[name.bytes] ?? .absent
    // Only the table has the lines' numbers.
    return found == .listed || found == .absent ? found : table[name.bytes] ?? .absent
  }

  private static func table(of lines: some Sequence<(Bytes, Int)>) -> [Bytes: Listing] {
    var table: [Bytes: Listing] = [:]
    for (line, number) in lines {
      let entry = line.upTo("#")
      let words = entry.words
      if words.first.flatMap(IPAddress.init) != nil {
        for word in words.dropFirst() { table[word.removingSuffix(".") ?? word] = .listed }
      }
      for word in entry.replacing(",", with: " ").wordsBetweenAnySpaces.map({
        $0.removingSuffix(".") ?? $0
      })
      where table[word] == nil {
        table[word] = .unreadable(line: number)
      }
    }
    return table
  }
}
