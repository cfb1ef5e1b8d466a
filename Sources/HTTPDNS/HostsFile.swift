import Base

/// A file in the format of `/etc/hosts`.
package struct HostsFile: Sendable {
  private let text: Bytes
  package let path: Bytes

  /// Takes text that `TextFile` has decoded.
  package init(text: Bytes, at path: Bytes = "/etc/hosts") {
    self.text = text.lowercased
    self.path = path
  }

  /// A file that the user has named.
  package init(reading path: Bytes) throws(Failure) {
    self.init(text: try TextFile.read(path, purpose: "hosts file", code: .usage), at: path)
  }

  /// `/etc/hosts`, which counts as empty if it cannot be read.
  package static func ofSystem() -> HostsFile {
    HostsFile(text: (try? FileSystem.read("/etc/hosts", limit: TextFile.sizeLimit)) ?? "")
  }

  /// Searches on demand: block lists make these files long, and a run asks for few names.
  package func addresses(of name: Hostname) -> [IPAddress] {
    var found: [IPAddress] = []
    var start = 0
    let wanted = name.bytes
    while let match = text.offset(of: wanted, from: start) {
      let first = text.array[..<match].lastIndex(of: 0x0A).map { $0 + 1 } ?? 0
      start = text.array[match...].firstIndex(of: 0x0A) ?? text.count
      let words = text.slice(first..<start).upTo("#").words
      if let address = words.first.flatMap(IPAddress.init),
        words.dropFirst().contains(where: { $0 == wanted || $0 == wanted + "." })
      {
        found.append(address)
      }
    }
    return found.uniqued
  }
}
