import Base

/// How far a transfer has come, in bytes.
package struct Progress {
  /// The raw value ends the words "waiting for".
  package enum Wait: String, CaseIterable {
    case lookup = "DNS"
    case connection = "a connection"
    case handshake = "the TLS handshake"
    case response = "a response"
    case body = "more data"
    /// Under `--parallel-max-host`.
    case turn = "its turn"
    case retry = "a retry"
  }

  /// What it is waiting for, if nothing is moving.
  package var wait = Wait.body
  package var downloaded = 0
  /// The part of that which an earlier run has fetched.
  package var kept = 0
  package var downloadSize: Int?
  package var uploaded = 0
  package var uploadSize: Int?
  /// Those that a download is using.
  package var addresses: [IPAddress] = []

  package init() {}
}
