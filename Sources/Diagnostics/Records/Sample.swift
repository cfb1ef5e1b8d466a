import Base
import IPDirect

/// One of the requests that `--compare`, `--probe` and `--watch` make. Its body is not kept.
struct Sample {
  var record: TransferRecord
  /// When it began, in seconds since 1970.
  var time: Seconds = 0
  /// In hexadecimal; `nil` unless the whole response arrived.
  var bodyDigest: String?
  var bodySize = 0
  /// Why the body cannot be judged as a whole, if it cannot.
  var reasonBodyIsUnknown: String?
  /// The start of the body, if the status is an error.
  var excerptOfErrorPage: String?
  var checks: [CheckResult] = []
  var headers: [ReportedHeader] = []
  /// The request's login and cookies were left out.
  var isAnonymous = false

  var status: Int? { record.hops.last?.response?.status }

  /// A 5xx that no `--expect-status` judges.
  var isServerError: Bool { status ?? 0 >= 500 && !checks.contains { $0.kind == .status } }

  /// Where it was redirected to, without the paths, which often hold a token.
  var redirectHosts: [Bytes] { record.hops.compactMap { $0.redirectTarget?.host.lowercased } }

  /// What two responses must have in common to be the same.
  struct Signature: Hashable {
    let status: Int?
    let redirectHosts: [Bytes]
    let bodyDigest: String?
  }

  var signature: Signature {
    Signature(status: status, redirectHosts: redirectHosts, bodyDigest: bodyDigest)
  }

  /// The signature without the body.
  var headSignature: Signature {
    Signature(status: status, redirectHosts: redirectHosts, bodyDigest: nil)
  }

  /// Whether it ran out of time, in the request or in every lookup.
  var timedOut: Bool {
    let lookups = record.hops.last?.lookups ?? []
    return record.failure?.code == .timedOut
      || (!lookups.isEmpty && lookups.allSatisfy { $0.errorKind == .timeout })
  }

  var responseSummary: String {
    let redirect = redirectHosts.last.map { ", redirect to \($0.excerpt)" } ?? ""
    return "status \(status ?? 0)\(redirect), \(bodySize.counting("byte")),"
      + " body \(bodyDigest?.prefix(6) ?? "cut off")"
  }
}
