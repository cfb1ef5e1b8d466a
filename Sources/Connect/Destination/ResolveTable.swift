import Base

/// The entries of `--resolve`.
package struct ResolveTable: Equatable {
  /// `[+]HOST:PORT:ADDRESS[,ADDRESS...]`, or `-HOST:PORT` to remove one.
  package final class Entry {
    fileprivate let host: Bytes
    fileprivate let port: Int
    package let addresses: [IPAddress]
    fileprivate var wasUsed = false

    /// `host:port`.
    package var server: String { "\(host):\(port)" }

    package init(_ text: Bytes) throws(Failure) {
      let removal = text.removingPrefix("-")
      var rest = removal ?? text.removingPrefix("+") ?? text
      let host = rest.takeHostField()
      let port = rest.upTo(":").wholeNumber
      let fields = rest.cut(at: ":")?.after.fields(",").filter { !$0.isEmpty } ?? []
      addresses = removal == nil ? fields.compactMap { IPAddress($0.trimmed) } : []
      guard let host, !host.isEmpty, let port, port <= 65535,
        removal != nil || (!fields.isEmpty && addresses.count == fields.count)
      else {
        throw Failure(
          .optionSyntax, "'\(text)' is not HOST:PORT:ADDRESS[,ADDRESS]")
      }
      self.host = try host.comparableHost()
      self.port = port
    }
  }

  /// Copies of a table share its entries, so that any of them can mark one as used.
  private var entries: [Entry] = []

  package init() {}

  package static func == (left: ResolveTable, right: ResolveTable) -> Bool {
    left.entries.elementsEqual(right.entries, by: ===)
  }

  /// Returns the entry for the same host and port, if this one gives other addresses in its place.
  package mutating func add(_ entry: Entry) -> Entry? {
    let index = entries.firstIndex { $0.host == entry.host && $0.port == entry.port }
    let replaced = index.map { entries.remove(at: $0) }
    guard !entry.addresses.isEmpty else { return nil }
    entries.append(entry)
    return replaced?.addresses == entry.addresses ? nil : replaced
  }

  /// The addresses that the user gave for the host and port. Their entry is marked as used.
  package func addresses(of host: Bytes, port: Int, byWildcard: Bool = true) -> [IPAddress]? {
    guard !entries.isEmpty, let host = try? host.comparableHost(),
      let index = entries.firstIndex(where: { $0.host == host && $0.port == port })
        ?? entries.firstIndex(where: { byWildcard && $0.host == "*" && $0.port == port })
    else { return nil }
    entries[index].wasUsed = true
    return entries[index].addresses
  }

  /// The entries as text.
  package var lines: [Bytes] { entries.map { "\($0.server):\($0.addresses.listed)" } }

  /// `host:port` of each entry that no connection has asked for.
  package var unused: [String] { entries.filter { !$0.wasUsed }.map(\.server) }
}

extension Bytes {
  /// The same for every spelling of a host: letter case, a trailing dot, an international name.
  func comparableHost() throws(Failure) -> Bytes {
    if let address = hasPrefix("[") ? IPAddress(self) : nil { return Bytes(address.bracketed) }
    return try Hostname.punycode(removingSuffix(".") ?? self).lowercased
  }

  package func isSameHost(as other: Bytes) -> Bool {
    (try? comparableHost()) == (try? other.comparableHost())
  }

  /// Removes and returns what precedes the first colon outside brackets.
  mutating func takeHostField() -> Bytes? {
    guard let colon = offset(of: ":", from: hasPrefix("[") ? offset(of: "]") ?? 0 : 0) else {
      return nil
    }
    defer { self = dropping(colon + 1) }
    return taking(colon)
  }
}
