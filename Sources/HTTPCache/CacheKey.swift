import Base
import Curl

/// What a stored response must have in common with a request to answer it.
///
/// Only its digests reach the disk, because URLs and headers can be secrets. They name the files of
/// `ipcurl-http 1`, so a change in what is hashed would hide the entries that users have stored.
package struct CacheKey: Equatable {
  /// These choose among responses only where `Vary` says so. Any other header may be a credential.
  private static let negotiatingHeaders: [Bytes] = [
    "accept", "accept-charset", "accept-language", "user-agent", "referer", "cache-control",
    "pragma",
  ]

  /// The URL alone, which is what an unsafe method invalidates.
  let resource: Bytes
  /// The URL together with who asks for it, and whom they trust.
  package let whole: Bytes
  private let headerLines: [Bytes]

  /// - Parameters:
  ///   - requester: All else that can change the response, or who may see it.
  ///   - headerLines: The request's headers, from which those that `Vary` names are taken.
  package init(url: URL, requester: [Bytes?], headerLines: [Bytes]) {
    resource = Self.resource(url)
    whole = Self.digest([resource] + requester)
    self.headerLines = headerLines
  }

  package static func resource(_ url: URL) -> Bytes {
    let plain = (try? URL(url.normalized())) ?? url
    return digest([
      Bytes(url.scheme), url.origin.host, url.zone, "\(url.port)", plain.path, plain.query,
    ])
  }

  /// A digest of the header lines that are part of the key whatever `Vary` says.
  package static func digest(identifyingHeaders lines: [Bytes]) -> Bytes {
    digest(lines.filter { !negotiatingHeaders.contains($0.headerName) })
  }

  /// Each part is hashed with its length, so that no two lists give the same text.
  package static func digest(_ parts: [Bytes?]) -> Bytes {
    CacheEntry.checksum(
      parts.map { part -> Bytes in part.map { "\($0.count):\($0)" } ?? "-" }.joined(by: ""))
  }

  /// A digest of this request's values for the headers that a response varies on.
  func variant(for entry: CacheEntry) -> Bytes {
    Self.digest(
      entry.varyingNames.map { name in
        let lines = headerLines.filter { $0.headerName == name }
        return Self.digest([name] + lines.map { $0.cut(at: ":")?.after.trimmed })
      })
  }
}
