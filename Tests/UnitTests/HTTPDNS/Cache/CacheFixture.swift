import Base
import Foundation
import HTTPDNS

/// A cache directory of its own, and clocks that a test sets.
final class CacheFixture {
  let path = FileManager.default.temporaryDirectory.appending(path: "ipcurl-\(UUID())").path
  var wall: Seconds = 1_700_000_000
  var uptime: Seconds = 5000

  deinit { try? FileManager.default.removeItem(atPath: path) }

  /// The directory as a new process sees it.
  func open(network: String = "home") throws -> CacheDirectory {
    try CacheDirectory(Bytes(path), network: network) {
      .init(wall: self.wall, uptime: self.uptime)
    }
  }

  var names: [String] { (try? FileManager.default.contentsOfDirectory(atPath: path)) ?? [] }
}
