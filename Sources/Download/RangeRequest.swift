import Base
import Curl
import IPDirect

/// One request of a download. It has `Resumption` judge the response, and turns what happens into the
/// terms of `DownloadState`. A `Download` owns it.
final class RangeRequest: TransferObserver {
  let number: Int
  let place: DownloadState.Place
  var transfer: Transfer?
  /// Its latest hop that has connected, unless it was for one address.
  var reached: FinalURL?

  private unowned let download: Download
  private let range: Range<Int>?
  private var resumption: Resumption
  private var redirectPath: Bytes?
  private var isAccepted = false
  /// Set if this has ended the transfer, and not the network.
  private var ownEnding: DownloadState.Ending?

  /// - Parameter version: That of the bytes which a range is to be joined to.
  init(
    _ number: Int, of request: Request, to place: DownloadState.Place, for range: Range<Int>?,
    joining version: BodyVersion?, rules: Resumption.Rules, download: Download
  ) {
    self.number = number
    self.place = place
    self.range = range
    if let hop = request.firstHop, hop.count > 0 { redirectPath = hop.url.path }
    self.download = download
    var kept = Resumption.Kept.unknown
    if range != nil, let version { kept = .received(version) }
    resumption = Resumption(from: range?.lowerBound ?? 0, kept: kept, rules: rules)
  }

  var writer: QueuedWriter? { download.output.writer }

  var pauseEnd: Seconds? { download.pauseEnd }

  func redirected(to url: URL) { redirectPath = url.path }

  func received(headerLine: Bytes) throws(Failure) {
    guard case .typedURL = place else { return }
    try download.ending { () throws(Failure) in try download.output.received(headerLine: headerLine)
    }
  }

  /// An error status is judged at the end, because a round of authentication may follow it.
  func received(head: ResponseHead, isFinal: Bool) throws(Failure) {
    guard isFinal, !isAccepted else { return }
    resumption.received(head, redirectedTo: redirectPath)
    if resumption.verdict == .startAgain {
      let cause = head.status == 206 ? "has another version or range" : "did not send the range"
      throw end(as: { .unjoinable($0) }, Failure(.cannotResume, "The server \(cause)"))
    }
    guard head.status < 300 else { return }
    let version = BodyVersion(head, redirectedTo: redirectPath)
    // `nil` for a body that libcurl decodes, which has neither the server's offsets nor its size.
    let joinable = resumption.version
    let isFile =
      range == nil ? head.status == 200 || joinable != nil : resumption.takesBody
    guard isFile else {
      let failure = head.status == 200 ? Failure.otherPage : .notTheFile(status: head.status)
      throw end(as: { .refused($0) }, failure)
    }
    let size = joinable?.size
    isAccepted = true
    let response = DownloadState.Response(
      version: version, takesRanges: joinable != nil && head.takesRanges, size: size,
      end: head.status == 206 ? ContentRange(in: head)?.end ?? size : size,
      wasRedirected: redirectPath != nil,
      mediaType: head.headers.values("Content-Type").last?.upTo(";").trimmed.lowercased
    )
    try download.received(response, with: head, on: self)
  }

  func received(body: UnsafeRawBufferPointer) throws(Failure) {
    guard isAccepted, let connection = download.connection(number) else { return }
    guard body.count <= connection.responseEnd - connection.position else {
      throw end(as: { .overran($0) }, .longerThanRange)
    }
    try download.received(body, on: connection)
  }

  /// - Parameter isTransient: Whether another try may go better after that failure.
  func ending(of record: TransferRecord, isTransient: (Failure) -> Bool) -> DownloadState.Ending {
    if let ownEnding { return ownEnding }
    guard record.failure != nil || !isAccepted else { return .clean }
    if record.status == 416, range != nil {
      return .unjoinable(Failure(.cannotResume, "The server's file has become shorter"))
    }
    var failure = record.failure ?? .notTheFile(status: record.status ?? 0)
    // libcurl's count of the missing bytes is about the range, and not about the file.
    if failure.code == .partialFile { failure.message = "The response broke off" }
    if failure.code == .httpError, let status = record.status, status >= 400 {
      failure = .errorStatus(status)
    }
    guard isTransient(failure) else { return .refused(failure) }
    return .broken(failure, retryAfter: record.hops.last?.response?.headers.retryAfter)
  }

  private func end(as ending: (Failure) -> DownloadState.Ending, _ failure: Failure) -> Failure {
    ownEnding = ending(failure)
    return failure
  }
}

extension Failure {
  fileprivate static func notTheFile(status: Int) -> Failure {
    Failure(.httpError, "The server answered with status \(status), and not with the file")
  }
}
