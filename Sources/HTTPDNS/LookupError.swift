/// Why a resolver gave no answer. No case may hold a secret or a URL's query.
package enum LookupError: Error, Equatable, Sendable, CustomStringConvertible {
  case refused
  case timedOut
  case badCertificate(String)
  /// Any other failure to reach the server.
  case unreachable(String)
  case httpStatus(Int)
  /// A DNS response code other than success and NXDOMAIN.
  case responseCode(Int)
  case truncated
  case malformed(String)
  case undecryptable
  /// A vendor's own error code, with what it means for the user.
  case service(code: String, meaning: String, triesNextServer: Bool)
  /// A vendor's code that says that the account or its secret is wrong, and what to check.
  case credentials(code: String, advice: String)
  /// A vendor's code about this name alone, whatever the HTTP status that came with it.
  case aboutName(code: String, meaning: String)

  /// Whether the provider's next server is worth asking; otherwise only the next provider is.
  package var triesNextServer: Bool {
    switch self {
    case .httpStatus(let status): !(400...499).contains(status)
    case .service(_, _, let triesNextServer): triesNextServer
    case .credentials, .aboutName: false
    default: true
    }
  }

  /// Whether this marks the resolver as unhealthy. It does not if only this name may be affected.
  package var countsAgainstResolver: Bool {
    switch self {
    case .responseCode, .truncated, .aboutName: false
    default: true
    }
  }

  package var kind: LookupErrorKind {
    switch self {
    case .refused, .unreachable: .unreachable
    case .timedOut: .timeout
    case .badCertificate: .certificate
    case .httpStatus(429): .rateLimited
    case .httpStatus(401), .httpStatus(403), .credentials: .credentials
    case .httpStatus: .httpStatus
    case .responseCode(2): .servfail
    case .responseCode: .declined
    case .truncated, .malformed, .undecryptable: .unreadable
    case .service: .service
    case .aboutName: .noAnswer
    }
  }

  package var description: String {
    switch self {
    case .refused: "connection refused"
    case .timedOut: "timed out"
    case .badCertificate(let cause): "bad certificate (\(cause))"
    case .unreachable(let cause): "unreachable (\(cause))"
    case .httpStatus(429): "rate limited (HTTP 429)"
    case .httpStatus(let status) where status == 401 || status == 403:
      "credentials rejected (HTTP \(status))"
    case .httpStatus(let status) where (301...308).contains(status):
      "HTTP \(status), a redirect that is not followed"
    case .httpStatus(let status): "HTTP \(status)"
    case .responseCode(2): "server failure (SERVFAIL)"
    case .responseCode(5): "query declined (REFUSED)"
    case .responseCode(let code): "DNS error code \(code)"
    case .truncated: "truncated reply"
    case .malformed(let cause): "unreadable reply (\(cause))"
    case .undecryptable: "unreadable reply (it does not decrypt: check the key)"
    case .service(let code, let meaning, _), .aboutName(let code, let meaning):
      "\(meaning) (\(code))"
    case .credentials(let code, let advice): "credentials rejected: \(advice) (\(code))"
    }
  }
}
