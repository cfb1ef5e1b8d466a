import Base
import IPDirect
import TLS

/// One of the requests that `--compare` and `--probe` make. Its body is hashed, never kept.
struct Sample {
  var record: TransferRecord
  /// In hexadecimal; `nil` unless the whole response arrived.
  var bodyDigest: String?
  var bodySize = 0
  var checks: [CheckResult] = []

  var status: Int? { record.hops.last?.response?.status }

  /// Where it was redirected to, without the paths, which often hold a token.
  var redirectHosts: [Bytes] { record.hops.compactMap { $0.redirectTarget?.host.lowercased } }

  /// Whether the responses have the same status and redirects.
  func hasSameHead(as other: Sample) -> Bool {
    status == other.status && redirectHosts == other.redirectHosts
  }

  func hasSameResponse(as other: Sample) -> Bool {
    hasSameHead(as: other) && bodyDigest == other.bodyDigest
  }

  var responseSummary: String {
    let redirect = redirectHosts.last.map { ", redirect to \($0.excerpt)" } ?? ""
    return "status \(status ?? 0)\(redirect), \(bodySize.counting("byte")),"
      + " body \(bodyDigest?.prefix(6) ?? "cut off")"
  }
}

extension Client {
  /// Starts the request. One silent address must not hold up a whole report, so there are limits
  /// on time unless the user has set some.
  func sample(_ request: Request, checks: Checks, completion: @escaping (Sample) -> Void) {
    var request = request
    if request.options.maxTime == nil {
      request.options.connectTimeout = request.options.connectTimeout ?? 5
      request.options.maxTime = 25 + (request.options.connectTimeout ?? 0)
    }
    let observer = SampleObserver(checks)
    start(request, observer: observer) { completion(observer.sample(of: $0)) }
  }
}

private final class SampleObserver: TransferObserver {
  private let hash = SHA256()
  private let checkRun: CheckRun

  init(_ checks: Checks) { checkRun = CheckRun(checks) }

  var writer: QueuedWriter? { nil }

  func received(headerLine: Bytes) {}
  func received(head: ResponseHead, isFinal: Bool) {}

  func received(body: UnsafeRawBufferPointer) {
    hash.update(body)
    checkRun.received(body: body)
  }

  func sample(of record: TransferRecord) -> Sample {
    Sample(
      record: record, bodyDigest: record.failure == nil ? hash.finish().hex : nil,
      bodySize: checkRun.bodySize, checks: checkRun.results(for: record))
  }
}

extension Request {
  /// Refuses a request that `flag` must not, or cannot, send more than once.
  func checkRepeatable(by flag: String, allowsUnsafe: Bool) throws(Failure) {
    guard allowsUnsafe || ["GET", "HEAD", "OPTIONS"].contains(method) else {
      throw Failure(
        .usage,
        "\(flag) would send this \(method.excerpt) many times; add --repeat-unsafe if that is safe")
    }
    switch body {
    case .stream(let source), .upload(let source):
      guard source.isNamedFile else {
        throw Failure(.usage, "\(flag) cannot read a pipe or a device twice; upload a file")
      }
    default: break
    }
  }
}
