import Base
import CCurl
import Curl

/// The hosts that have asked for HTTPS only. libcurl keeps them, and would switch a URL's scheme
/// after we had routed it, so we ask it first.
package final class HSTSStore: EasyHandleEvents {
  private let share: ShareHandle
  private var files: [Bytes] = []

  init(share: ShareHandle) { self.share = share }

  package func load(_ path: Bytes) {
    guard !path.isEmpty else { return }
    files.append(path)
    _ = rehearse("http://hsts.invalid/", file: path)
  }

  /// libcurl writes a handle's file when the handle goes.
  package func save() {
    for path in files { try? EasyHandle(share: share).apply(Setting(CURLOPT_HSTS, path)) }
  }

  /// The HTTPS URL that stands in for a plain one, if its host has asked for that.
  func upgrade(_ url: URL) -> URL? {
    guard url.scheme == "http", url.address == nil,
      rehearse("http://\(url.host)/", file: nil)?.hasPrefix("https:") == true
    else { return nil }
    return try? url.with(scheme: "https")
  }

  /// Starts a transfer that is stopped at its lookup, and gives the URL that it would have fetched.
  private func rehearse(_ url: Bytes, file: Bytes?) -> Bytes? {
    guard let handle = try? EasyHandle(share: share) else { return nil }
    handle.events = self
    let settings = [Setting(CURLOPT_URL, url), Setting(CURLOPT_PROXY, "")]
    guard (try? handle.apply(settings + (file.map { [Setting(CURLOPT_HSTS, $0)] } ?? []))) != nil
    else { return nil }
    handle.performOffline()
    return handle.text(CURLINFO_EFFECTIVE_URL)
  }

  package func mayResolve() -> Bool { false }
  package func mayRequest() -> Bool { false }
}
