import Base
import Curl
import IPDirect

/// The one owner of a body's bytes on their way to its `OutputFile`, over all the tries.
///
/// Bytes go straight out unless they are held back. Under a digest all are: those for a file in a
/// `Replacement`, and others in `HeldBytes`. Otherwise they are held from `hold` until `release`.
/// Each try ends with the step that its `TryOutcome` names. A `ResponseWriter` or a `DownloadWriter` owns it.
final class BodySink {
  let output: OutputFile
  /// Writes the body, and the headers wherever they go.
  let writer: QueuedWriter
  /// The bytes that have been taken and not discarded.
  private(set) var delivered = 0

  private let hasDigest: Bool
  private let temporaryDirectory: Bytes
  private var held: HeldBytes?
  private var replacement: Replacement?
  private var hasWrittenBody = false
  private var holdsBody = false
  /// To attach to the file before the next write.
  private var mark: UnfinishedMark?

  init(for target: Target, url: URL, of batch: Batch, console: Console) {
    let settings = batch.operation.output
    output = OutputFile(for: target, url: url, settings: settings)
    writer = QueuedWriter(in: console.output, letsReaderLeave: !settings.isUnbuffered)
    hasDigest = batch.resumptionRules.hasDigest
    temporaryDirectory = batch.temporaryDirectory
  }

  /// Whether a stream has some of the body.
  var isGiven: Bool { hasWrittenBody && output.kind == .stream }

  /// Set if what had been queued for a pipe could not be written.
  var lateFailure: Failure? { writer.lateFailure }

  /// Nothing may reach the destination before the digest has passed.
  private var withholdsAll: Bool { hasDigest && !output.growsInPlace }

  // MARK: During a try

  /// Has the file say that it is unfinished, from the next write on.
  func markUnfinished(_ mark: UnfinishedMark) { self.mark = mark }

  /// Holds back the bytes that follow. Those for a file wait beside it, where there is room for it.
  func hold() {
    guard held == nil, !withholdsAll, output.kind != .nowhere else { return }
    held = HeldBytes(in: output.writableDirectory ?? temporaryDirectory)
  }

  /// Writes what `hold` has held back.
  func release() throws(Failure) {
    while !withholdsAll, try publishPiece() {}
  }

  /// - Parameter isBody: False for the headers of `-i`.
  func write(_ buffer: UnsafeRawBufferPointer, isBody: Bool) throws(Failure) {
    output.settleName()
    delivered += buffer.count
    if withholdsAll, held == nil, replacement == nil { try startWithholding() }
    if let held {
      holdsBody = holdsBody || isBody
      try holding(in: held) { try held.append(buffer) }
    } else if let replacement {
      try output.writing { try replacement.file.write(buffer) }
    } else {
      try give(buffer, isBody: isBody)
    }
  }

  // MARK: At the end of a try

  /// Passes on one piece of what was held back. False once nothing is left.
  func publishPiece() throws(Failure) -> Bool {
    if let replacement = replacement.take() { try output.replace(with: replacement) }
    guard let held else { return false }
    guard let piece = try holding(in: held, held.takePiece) else {
      dropHeldBytes()
      return false
    }
    try piece.withBuffer { buffer throws(Failure) in try give(buffer, isBody: holdsBody) }
    return true
  }

  /// Prepares for a try that adds to the body from that offset.
  func keep(upTo offset: Int) throws(Failure) {
    guard offset > 0 else { return output.forgetName() }
    guard output.growsInPlace else { return }
    try release()
    try output.cutBack(toAtMost: offset)
  }

  /// Drops what was held back, and prepares for a try that begins at that offset.
  func discard(downTo offset: Int) throws(Failure) {
    dropHeldBytes()
    delivered = 0
    try output.rewind(keepingEarlierBytes: offset > 0)
    output.forgetName()
  }

  /// Drops what was held back, and leaves the destination as it is.
  func dropHeldBytes() {
    held = nil
    holdsBody = false
    replacement = nil
  }

  func removeFile() {
    dropHeldBytes()
    output.remove()
  }

  // MARK: Private

  private func startWithholding() throws(Failure) {
    guard output.kind != .nowhere else { return }
    replacement = try output.makeReplacement()
    if replacement == nil { held = HeldBytes(in: temporaryDirectory) }
  }

  private func give(_ buffer: UnsafeRawBufferPointer, isBody: Bool) throws(Failure) {
    guard let file = try output.open() else { return }
    if let mark = mark.take() { output.attach(mark, before: Bytes(buffer)) }
    hasWrittenBody = hasWrittenBody || isBody
    try writer.write(buffer, to: file, subject: output.writeSubject)
  }

  private func holding<Value>(in held: HeldBytes, _ work: () throws -> Value) throws(Failure)
    -> Value
  {
    var advice: String {
      output.writableDirectory == nil ? " (TMPDIR names another directory)" : ""
    }
    return try Failure.prefixing(
      "Cannot hold the body back in '\(held.directory)'\(advice)", code: .writeError, work)
  }
}
