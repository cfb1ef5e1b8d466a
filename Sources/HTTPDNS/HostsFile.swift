import Base

/// A file in the format of `/etc/hosts` that the user has named, read once into a table.
package struct HostsFile: Sendable {
  package let path: Bytes
  package private(set) var warnings: [String] = []
  private var table: [Bytes: [IPAddress]] = [:]

  /// Takes text that `TextFile` has decoded.
  package init(text: Bytes, at path: Bytes) {
    self.path = path
    var skipped = SkippedLines(of: path)
    for line in TextLines(text) {
      let words = line.text.upTo("#").replacing(",", with: " ").wordsBetweenAnySpaces
      guard !words.isEmpty else { continue }
      // The addresses come first, or else last in a line whose columns are swapped.
      let isSwapped = IPAddress(words[0]) == nil
      let ordered = isSwapped ? words.reversed() : words
      let addresses = Array(ordered.lazy.map(IPAddress.init).prefix { $0 != nil }.compactMap { $0 })
      let rest = ordered.dropFirst(addresses.count)
      let names = rest.compactMap { IPAddress($0) == nil ? try? Hostname($0) : nil }
      guard !addresses.isEmpty, !names.isEmpty, !isSwapped || names.count == rest.count else {
        skipped.add(line, because: "it is not an IP address, without a port, and then host names")
        continue
      }
      if names.count < rest.count {
        skipped.add(line, part: "a word", because: "it is no host name")
      }
      for name in names {
        table[name.bytes, default: []] += isSwapped ? addresses.reversed() : addresses
      }
    }
    warnings = skipped.warnings
  }

  package init(reading path: Bytes) throws(Failure) {
    self.init(text: try TextFile.read(path, purpose: "hosts file", code: .usage), at: path)
  }

  package func addresses(of name: Hostname) -> [IPAddress] { table[name.bytes]?.uniqued ?? [] }
}
