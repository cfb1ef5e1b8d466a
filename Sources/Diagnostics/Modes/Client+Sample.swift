import Base
import Curl
import IPDirect

extension Client {
  /// Starts the request. One silent address must not hold up a whole report, so there are limits
  /// on time unless the user has set some.
  func sample(
    _ request: Request, options: DiagnosticOptions, completion: @escaping (Sample) -> Void
  ) {
    var request = request
    if request.options.maxTime == nil {
      request.options.connectTimeout = request.options.connectTimeout ?? 5
      request.options.maxTime = 25 + (request.options.connectTimeout ?? 0)
    }
    let observer = SampleObserver(options, url: request.url)
    start(request, observer: observer) { completion(observer.sample(of: $0)) }
  }

  /// Makes the request and waits for it. `nil` if Ctrl-C cut it short.
  func takeSample(_ request: Request, options: DiagnosticOptions, progress: () -> Void = {})
    throws(Failure) -> Sample?
  {
    defer { cancelTransfers(.interruption) }
    return try loop.runOne(progress: progress) { sample(request, options: options, completion: $0) }
  }
}

/// Makes a `Sample` of one transfer.
final class SampleObserver: TransferObserver {
  private let checkRun: CheckRun
  private let headerNames: [Bytes]

  init(_ options: DiagnosticOptions, url: URL) {
    checkRun = CheckRun(options.checks, alwaysHashes: true)
    headerNames = options.reportedHeaders
    // The check says so if there is no digest for the URL.
    try? checkRun.chooseDigest(forFile: nil, from: url)
  }

  func received(body: UnsafeRawBufferPointer) throws(Failure) { try checkRun.received(body: body) }

  func sample(of record: TransferRecord) -> Sample {
    let body = checkRun.body
    let judge = checkRun.judge(of: record)
    var sample = Sample(
      record: record, bodyDigest: record.failure == nil ? body.digest : nil, bodySize: body.size,
      reasonBodyIsUnknown: judge.reasonBodyIsUnknown, excerptOfErrorPage: judge.excerptOfErrorPage,
      checks: checkRun.results(for: record),
      headers: headerNames.map { ReportedHeader($0, in: record) })
    // A body that is too large for a check fails that check, and is no fault of the connection.
    if body.isTooLarge { sample.record.failure = nil }
    return sample
  }
}

extension Request {
  /// Refuses a request that `flag` must not, or cannot, send more than once.
  func checkRepeatable(by flag: String, allowsUnsafe: Bool) throws(Failure) {
    guard allowsUnsafe || method.isSafeMethod else {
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
