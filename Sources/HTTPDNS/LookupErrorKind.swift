/// Why a lookup gave no address, in the one word that reports use: a lookup's `error_kind`.
package enum LookupErrorKind: String, CaseIterable, Sendable {
  case timeout, unreachable, certificate, credentials, unreadable
  case rateLimited = "rate-limited"
  /// Any other HTTP status that is no success.
  case httpStatus = "http-status"
  /// Any other error code of a vendor.
  case service
  case servfail
  /// REFUSED, or another DNS error code.
  case declined
  case nxdomain, nodata, blocked
  case noAnswer = "no-answer"
  case cancelled
}
