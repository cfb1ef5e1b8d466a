import Base
import Curl

/// The hosts that have asked for HTTPS only. libcurl keeps the list and reads the servers' headers,
/// and this loads and saves the files. A `Client` owns it.
package final class HSTSStore {
  private let share: ShareHandle
  private var files: [Bytes] = []
  /// libcurl's callbacks cannot change an entry. So a later expiry that another file gives is
  /// applied on saving, unless a server has changed the entry meanwhile.
  private var extended: [HSTSEntry: HSTSEntry] = [:]

  init(share: ShareHandle) { self.share = share }

  /// Adds the file's hosts. An empty path names no file.
  package func load(_ path: Bytes, warn: (String) -> Void = { _ in }) throws(Failure) {
    guard !path.isEmpty else { return }
    if FileSystem.status(of: path) != nil {
      let text = try TextFile.read(path, purpose: "HSTS file")
      var skipped = SkippedLines(of: path)
      try add(
        HSTSFile.entries(in: text, at: Int(Clock.wall)) {
          skipped.add($0, because: #"it is not HOST "EXPIRY", or .HOST to include subdomains"#)
        })
      skipped.warnings.forEach(warn)
    }
    if !files.contains(path) { files.append(path) }
  }

  /// Writes the list to each file that was loaded. libcurl is not given the paths, because it
  /// empties a file before it writes it.
  package func save() throws(Failure) {
    let text = HSTSFile.text(of: try share.hstsEntries().map { extended[$0] ?? $0 })
    for path in files {
      do {
        try FileSystem.save(text, to: path)
      } catch {
        throw Failure(.writeError, "Cannot save HSTS hosts in '\(path)'", because: error)
      }
    }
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
