import Base
import CCurl
import Curl

/// The hosts that have asked for HTTPS only. libcurl keeps them, and would switch a URL's scheme
/// after we had routed it, so we ask it first.
package final class HSTSStore: EasyHandleEvents {
  private let share: ShareHandle
  private var files: [Bytes] = []

  init(share: ShareHandle) { self.share = share }

  /// libcurl only ever sees copies, since it empties a file before it writes it anew.
  package func load(_ path: Bytes) throws(Failure) {
    guard !path.isEmpty else { return }
    if FileSystem.status(of: path) != nil {
      let text = try TextFile.read(path, purpose: "HSTS file")
      guard let copy = try? File(holding: text) else {
        throw Failure(.outOfMemory, "Cannot hold the HSTS file in memory")
      }
      withExtendedLifetime(copy) {
        _ = effectiveURL("http://hsts.invalid/", file: copy.reopeningPath)
      }
    }
    files.append(path)
  }

  package func save() throws(Failure) {
    for path in files {
      do throws(SystemError) {
        // libcurl writes a handle's file when the handle goes.
        let draft = try Pipe.capture {
          try? EasyHandle(share: share).apply(CurlOption(CURLOPT_HSTS, $0))
        }
        if !draft.isEmpty { try FileSystem.save(draft, to: path) }
      } catch {
        throw Failure(.writeError, "Cannot save HSTS hosts in '\(path)': \(error)")
      }
    }
  }

  /// The HTTPS URL that stands in for a plain one, if its host has asked for that.
  func upgrade(_ url: URL) -> URL? {
    guard url.scheme == "http", url.address == nil,
      effectiveURL("http://\(url.host)/", file: nil)?.hasPrefix("https:") == true
    else { return nil }
    return try? url.with(scheme: "https")
  }

  /// Starts a transfer that is stopped at its lookup, and gives the URL that it would have fetched.
  private func effectiveURL(_ url: Bytes, file: Bytes?) -> Bytes? {
    guard let handle = try? EasyHandle(share: share) else { return nil }
    handle.events = self
    let settings = [CurlOption(CURLOPT_URL, url), CurlOption(CURLOPT_PROXY, "")]
    guard (try? handle.apply(settings + (file.map { [CurlOption(CURLOPT_HSTS, $0)] } ?? []))) != nil
    else { return nil }
    handle.performOffline()
    return handle.text(CURLINFO_EFFECTIVE_URL)
  }

  package func mayResolve() -> Bool { false }
  package func mayRequest() -> Bool { false }
}
