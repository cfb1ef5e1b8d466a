import Base
import Curl

/// The hosts that have asked for HTTPS only. libcurl keeps the list and reads the servers' headers,
/// and this loads and saves the files. A `Client` owns it.
package final class HSTSStore {
  private let share: ShareHandle
  private var files: [Bytes] = []

  init(share: ShareHandle) { self.share = share }

  /// Adds the file's hosts that are not yet known. An empty path names no file.
  package func load(_ path: Bytes) throws(Failure) {
    guard !path.isEmpty else { return }
    if FileSystem.status(of: path) != nil {
      let text = try TextFile.read(path, purpose: "HSTS file")
      let known = Set(try share.hstsEntries().map(\.host.lowercased))
      let listed = HSTSFile.entries(in: text, at: Int(Clock.wall))
      try share.addHSTSEntries(listed.filter { !known.contains($0.host.lowercased) })
    }
    if !files.contains(path) { files.append(path) }
  }

  /// Writes the list to each file that was loaded. libcurl is not given the paths, because it
  /// empties a file before it writes it.
  package func save() throws(Failure) {
    let text = HSTSFile.text(of: try share.hstsEntries())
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
}
