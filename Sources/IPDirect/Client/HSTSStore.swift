import Base
import Connect
import Curl

/// The hosts that have asked for HTTPS only. A `Client` owns it.
///
/// libcurl's own list is not used. It would change a URL's scheme and port after they have been pinned, and
/// it empties a file before it writes it.
package final class HSTSStore {
  private var hosts: [Bytes: HSTSEntry] = [:]
  /// For each file, the entries that this run took it to have when it last read or wrote it.
  private var files: [Bytes: [HSTSEntry]] = [:]

  /// Adds the file's hosts. An empty path names no file.
  package func load(_ path: Bytes, warn: (String) -> Void = { _ in }) throws(Failure) {
    guard !path.isEmpty else { return }
    let file = try EntryFile<HSTSEntry>(at: path)
    file.warnings.forEach(warn)
    files[path] = file.entries
    // As in curl, a host that is listed twice keeps its first line with the later expiry.
    for entry in file.entries where entry.isLive {
      hosts[entry.key, default: entry].expiry = max(entry.expiry, hosts[entry.key]?.expiry ?? 0)
    }
  }

  /// Merges this run's changes into each file that was loaded.
  package func save() throws(Failure) {
    let own = hosts.values.filter(\.isLive).sorted { $0.key.lexicographicallyPrecedes($1.key) }
    for (path, earlier) in files {
      let changes = Changes(from: earlier.filter(\.isLive), to: own, key: \.key)
      // As in curl, new hosts go last.
      try EntryFile.update(path, permissions: 0o600) {
        changes.applied(to: $0.reversed()).reversed().filter(\.isLive)
      }
      files[path] = own
    }
  }

  /// Takes each header line of a response.
  func learn(from line: Bytes, of url: URL) {
    guard line.headerName == "strict-transport-security", url.isHTTPS, url.address == nil,
      let entry = HSTSEntry(
        host: url.host, header: line.cut(at: ":")?.after ?? "", at: Int(Clock.wall))
    else { return }
    hosts[entry.key] = entry
  }

  /// The HTTPS form of a plain URL whose host is listed.
  func upgrade(_ url: URL) -> URL? {
    guard url.scheme == "http", url.address == nil, let host = try? url.host.comparableHost() else {
      return nil
    }
    let isListed = sequence(first: host) { $0.cut(at: ".")?.after }.contains { name in
      hosts[name].map { $0.isLive && ($0.includesSubdomains || name == host) } == true
    }
    return isListed ? try? url.with(scheme: "https") : nil
  }
}

extension HSTSEntry {
  fileprivate var isLive: Bool { expiry > Int(Clock.wall) }
}
