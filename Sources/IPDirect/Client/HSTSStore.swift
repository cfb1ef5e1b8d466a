import Base
import Curl

/// The hosts that have asked for HTTPS only. libcurl keeps the list and reads the servers' headers,
/// and this loads and saves the files. A `Client` owns it.
package final class HSTSStore {
  private let share: ShareHandle
  /// Each with the entries that this run took it to have when it last read or wrote it.
  private var files: [(path: Bytes, entries: [HSTSEntry])] = []
  /// libcurl's callbacks cannot change an entry. So a later expiry that another file gives is
  /// applied on saving, unless a server has changed the entry meanwhile.
  private var extended: [HSTSEntry: HSTSEntry] = [:]

  init(share: ShareHandle) { self.share = share }

  /// Adds the file's hosts. An empty path names no file.
  package func load(_ path: Bytes, warn: (String) -> Void = { _ in }) throws(Failure) {
    guard !path.isEmpty else { return }
    var skipped = SkippedLines(of: path)
    let entries = HSTSFile.entries(in: try Self.text(of: path), at: Int(Clock.wall)) {
      skipped.add($0, because: #"it is not HOST "EXPIRY", or .HOST to include subdomains"#)
    }
    skipped.warnings.forEach(warn)
    if !entries.isEmpty { try add(entries) }
    files.removeAll { $0.path == path }
    files.append((path, entries))
  }

  /// Merges this run's changes into each file that was loaded. libcurl is not given the paths,
  /// because it empties a file before it writes it.
  package func save() throws(Failure) {
    let own = try share.hstsEntries().map { extended[$0] ?? $0 }
    for (index, (path, earlier)) in files.enumerated() {
      try FileSystem.update(path, purpose: "HSTS file") { () throws(Failure) in
        let text = FileSystem.replaceableFile(at: path) == nil ? "" : try Self.text(of: path)
        let current = HSTSFile.entries(in: text, at: Int(Clock.wall))
        let changes = Changes(from: earlier, to: own, key: \.host.lowercased)
        return HSTSFile.text(
          of: current == earlier ? own : changes.applied(to: current),
          otherLines: HSTSFile.otherLines(in: text))
      }
      files[index].entries = own
    }
  }

  private static func text(of path: Bytes) throws(Failure) -> Bytes {
    FileSystem.status(of: path) == nil ? "" : try TextFile.read(path, purpose: "HSTS file")
  }

  /// The HTTPS form of a plain URL whose host is listed. It is needed before the hop is routed,
  /// because libcurl would otherwise change the scheme and port after they have been pinned.
  func upgrade(_ url: URL) -> URL? {
    guard url.scheme == "http", url.address == nil, (try? share.hstsCovers(host: url.host)) == true
    else { return nil }
    return try? url.with(scheme: "https")
  }

  private func add(_ listed: [HSTSEntry]) throws(Failure) {
    let known = Dictionary(try share.hstsEntries().map { ($0.host.lowercased, $0) }) { first, _ in
      first
    }
    for entry in listed {
      guard let old = known[entry.host.lowercased], entry.outlasts(extended[old] ?? old) else {
        continue
      }
      extended[old, default: old].expiry = entry.expiry
    }
    try share.addHSTSEntries(listed.filter { known[$0.host.lowercased] == nil })
  }
}
