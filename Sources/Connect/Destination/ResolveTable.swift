import Base

/// The entries of `--resolve`.
///
/// Each operation has a copy with the entries so far. The copies share one history and each knows how much
/// of it is its own, so thousands of them cost no more than their entries.
package struct ResolveTable {
  /// `[+]HOST:PORT:ADDRESS[,ADDRESS...]`, or `-HOST:PORT` to remove one.
  package final class Entry {
    /// `host:port`.
    package let server: Bytes
    package let addresses: [IPAddress]
    fileprivate var wasUsed = false
    /// How many entries came before it.
    package fileprivate(set) var position = 0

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
      server = "\(try host.comparableHost()):\(port)"
    }
  }

  private final class History {
    /// Each server's entries, in order. One without addresses is a removal.
    var entries: [Bytes: [Entry]] = [:]
    var count = 0
  }

  private var history: History?
  private var count = 0

  package init() {}

  /// Returns the entry for the same host and port, if this one gives other addresses in its place.
  package mutating func add(_ entry: Entry) -> Entry? {
    let replaced = current(for: entry.server)
    if history?.count != count {
      let own = History()
      own.entries = history?.entries.mapValues { $0.filter { $0.position < count } } ?? [:]
      history = own
    }
    entry.position = count
    count += 1
    history?.entries[entry.server, default: []].append(entry)
    history?.count = count
    return entry.addresses.isEmpty || replaced?.addresses == entry.addresses ? nil : replaced
  }

  /// The addresses that the user gave for the host and port. Their entry is marked as used.
  package func addresses(of host: Bytes, port: Int, byWildcard: Bool = true) -> [IPAddress]? {
    let found = entry(for: host, port: port, byWildcard: byWildcard)
    found?.wasUsed = true
    return found?.addresses
  }

  package func entry(for host: Bytes, port: Int, byWildcard: Bool = true) -> Entry? {
    guard count > 0, let host = try? host.comparableHost() else { return nil }
    return current(for: "\(host):\(port)")
      ?? (byWildcard ? current(for: "*:\(port)") : nil)
  }

  /// Whether the entry holds in this table, and no connection has asked for it.
  package func wentUnused(_ entry: Entry) -> Bool {
    !entry.wasUsed && current(for: entry.server) === entry
  }

  private func current(for server: Bytes) -> Entry? {
    guard let entries = history?.entries[server] else { return nil }
    // A binary search for the first entry that is not this table's.
    var range = entries.indices
    while !range.isEmpty {
      let middle = range.lowerBound + range.count / 2
      range =
        entries[middle].position < count ? middle + 1..<range.upperBound : range.lowerBound..<middle
    }
    return entries[..<range.lowerBound].last.flatMap { $0.addresses.isEmpty ? nil : $0 }
  }
}

extension Bytes {
  /// The same for every spelling of a host: letter case, a trailing dot, an international name.
  package func comparableHost() throws(Failure) -> Bytes {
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
