import Base
import Curl
import Diagnostics
import IPDirect

/// Sends a transfer's headers and body where the flags say.
final class ResponseWriter: TransferObserver {
  /// How much of a body is searched for signs of binary data, as in curl.
  private static let binaryWindow = 2000

  let output: OutputFile
  var checkRun: CheckRun?

  private let headerFile: File?
  private let includesHeaders: Bool
  private let isOnTerminal: Bool
  private let refusesBinary: Bool
  private let stylesHeaders: Bool

  private var shown = 0
  /// Header lines for a file that `-J` has not named yet.
  private var heldHeaders = Bytes()
  private(set) var resumption = Resumption()
  /// The request is a plain GET, so a later try may ask for the rest of its body.
  var isResumable = false

  init(
    output: OutputFile, target: Target, batch: Batch, headerFile: File?, terminal: Terminal?,
    stylesHeaders: Bool
  ) {
    self.output = output
    self.headerFile = headerFile
    includesHeaders = batch.operation.output.includesHeaders ?? batch.options.wantsHeadOnly
    isOnTerminal = output.isStandardOutput && terminal != nil
    refusesBinary = isOnTerminal && target.place == .standardOutput
    self.stylesHeaders = stylesHeaders && terminal?.usesColour == true
  }

  var writer: QueuedWriter? { output.writer }

  func received(headerLine: Bytes) throws(Failure) {
    do {
      if let headerFile {
        let line = headerFile.isTerminal ? forTerminal(headerLine) : headerLine
        try output.writer.write(line, to: headerFile)
      }
    } catch {
      throw Failure(.writeError, "Failure writing the headers", because: error)
    }
    guard includesHeaders else { return }
    guard !output.awaitsName else {
      heldHeaders += headerLine
      return
    }
    try (isOnTerminal ? forTerminal(headerLine) : headerLine).withBuffer(output.write)
  }

  func received(head: ResponseHead, isFinal: Bool) throws(Failure) {
    if output.awaitsName, let disposition = head.headers.values("Content-Disposition").first {
      output.adoptName(from: disposition)
    }
    // A request for a login is followed by the response that names the file.
    guard isFinal, head.status != 401, head.status != 407 else { return }
    try writeHeldHeaders()
    if isResumable { resumption.received(head, askedForRest: output.resumeOffset > 0) }
    if resumption.needsRestart {
      throw Failure(.cannotResume, "The server does not continue the same version of the file")
    }
  }

  func writeHeldHeaders() throws(Failure) {
    let held = heldHeaders
    heldHeaders = ""
    if !held.isEmpty { try held.withBuffer(output.write) }
  }

  func received(body: UnsafeRawBufferPointer) throws(Failure) {
    if refusesBinary, shown < Self.binaryWindow, body.contains(0) {
      throw Failure(
        .writeError,
        "Binary output can mess up your terminal. Use --output FILE, or '--output -' to show it anyway"
      )
    }
    try writeHeldHeaders()
    shown += body.count
    try checkRun?.received(body: body)
    try output.write(body)
  }

  /// Prepares for another try. As in curl, the headers of a try without a body stay in the output.
  ///
  /// - Parameter failedCheck: The body was whole and wrong, so no part of it is kept.
  func prepareRetry(failedCheck: Bool) throws(Failure) {
    let isKept =
      resumption.keepsBody && !resumption.needsRestart && !includesHeaders && !failedCheck
      && output.canResume
    let isWrongFile =
      failedCheck && checkRun?.checksDigest == true && isResumable && output.resumeOffset > 0
    if isKept {
      output.keepWritten()
    } else if shown > 0 || resumption.needsRestart || isWrongFile {
      try output.rewind(toStart: resumption.needsRestart || isWrongFile)
    }
    resumption.tryEnded(isKept: isKept)
    output.forgetName()
    heldHeaders = ""
    shown = 0
  }

  private func forTerminal(_ line: Bytes) -> Bytes {
    let text = Bytes(line.trimmed.replacing("\t", with: " ").string.printable)
    guard stylesHeaders, let (name, value) = text.cut(at: ":") else { return text + "\r\n" }
    return "\u{1B}[1m\(name)\u{1B}[0m:\(value)\r\n"
  }
}
