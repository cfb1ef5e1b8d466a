import Base
import Curl
import Diagnostics
import Download
import IPDirect

/// Puts a download's bytes in a `PartFile` or, if its output is no regular file, through the `BodySink`,
/// and gives them to the checks. A `DownloadJob` owns it.
final class DownloadWriter: DownloadOutput {
  let sink: BodySink
  /// Whether the output is a regular file, which takes bytes in any order.
  let usesPartFile: Bool

  private let url: URL
  private let checks: Checks
  private var headers: HeaderWriter
  private var part: PartFile?
  private var checkRun: CheckRun?

  private var output: OutputFile { sink.output }

  init(for url: URL, to target: Target, of batch: Batch, console: Console, headerFile: File?) {
    self.url = url
    checks = batch.operation.diagnostics.checks
    sink = BodySink(for: target, url: url, of: batch, console: console)
    usesPartFile = sink.output.kind == .file
    headers = HeaderWriter(
      sink: sink, headerFile: headerFile, includesHeaders: false, isOnTerminal: false,
      usesBold: false)
  }

  var writer: QueuedWriter? { sink.writer }

  /// For the message of a download that has failed.
  var noteOnKeptBytes: String? {
    guard let part, let count = part.record?.bytes.count else { return nil }
    return
      "\(count) bytes are kept in '\(part.path)'. The same command goes on from there, unless you remove that file."
  }

  func received(headerLine: Bytes) throws(Failure) { try headers.write(headerLine) }

  func open(namedBy head: ResponseHead?) throws(Failure) -> PartRecord? {
    if let head {
      output.adoptName(from: head)
      output.settleName()
    }
    guard !output.awaitsName, part == nil else { return nil }
    try beginChecks()
    guard usesPartFile else { return nil }
    guard output.kind == .file else {
      throw Failure(.writeError, "Cannot write to '\(output.path ?? "")': it is not a regular file")
    }
    let (path, old) = try output.fileToReplace()
    part = try PartFile(for: path, like: old, url: url)
    return part?.record
  }

  func write(_ buffer: UnsafeRawBufferPointer, at offset: Int) throws(Failure) {
    if let part { return try part.write(buffer, at: offset) }
    try checkRun?.received(body: buffer)
    try sink.write(buffer, isBody: true)
  }

  func discardBytes() throws(Failure) {
    try part?.discardBytes()
    sink.dropHeldBytes()
    try beginChecks()
  }

  func save(_ record: PartRecord) throws(Failure) { try part?.save(record) }

  /// Applies the checks. A part file is read for them only now, because its bytes have come in any order.
  func judge(_ finished: TransferRecord, isWhole: Bool) -> (ended: EndedTry, checks: [CheckResult])
  {
    var record = finished
    record.failure = record.failure ?? sink.lateFailure
    if checkRun == nil { try? beginChecks() }
    if let part, isWhole, record.failure == nil, checks.readsBody {
      do {
        try part.flush()
        try checkRun?.read(fileAt: part.path)
      } catch {
        record.failure = error
      }
    }
    let results = checkRun?.results(for: record) ?? []
    return (EndedTry(record, checks: checkRun?.summary(of: results, for: record)), results)
  }

  /// For a whole file that has passed its checks, after the sink has published what it held.
  func finishFile(_ record: TransferRecord, warn: (String) -> Void) throws(Failure) {
    guard output.path != nil else { return }
    try part?.publish(like: output.fileToReplace().old) { replacement throws(Failure) in
      try output.replace(with: replacement)
    }
    try output.finish(record.hops.last, mark: nil, warn: warn)
  }

  /// Gives up the lock, and removes a part file that no later run could use.
  func close() {
    part = nil
    sink.dropHeldBytes()
  }

  private func beginChecks() throws(Failure) {
    guard !checks.isEmpty else { return }
    checkRun = CheckRun(checks)
    try checkRun?.chooseDigest(forFile: output.path, from: url)
  }
}
