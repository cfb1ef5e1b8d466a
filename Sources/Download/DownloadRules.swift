import Base

/// What the flags and the kind of output allow one download.
package struct DownloadRules {
  package static let defaultConnections = 4

  /// `--split`. It is one for an output that takes bytes only in order.
  package var connections = defaultConnections
  /// `--retry`. `nil` gives up after five tries that gain nothing.
  package var retries: Int?
  /// `--retry-delay`.
  package var retryDelay: Seconds?
  /// `--retry-max-time`.
  package var retryTime: Seconds?
  /// `--limit-rate`, in bytes a second.
  package var rateLimit: Int?
  /// A digest decides in the end whether the parts belong together.
  package var joinsBySize = false
  /// False for a stream, which cannot give back what it has got.
  package var canTakeBytesBack = true

  package init() {}
}
