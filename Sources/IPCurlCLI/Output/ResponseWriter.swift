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
    try (isOnTerminal ? forTerminal(headerLine) : headerLine).withBuffer(output.write)
  }

  func received(head: ResponseHead, isFinal: Bool) throws(Failure) {
    guard output.awaitsName else { return }
    if let disposition = head.headers.values("Content-Disposition").first {
      output.adoptName(from: disposition)
    }
  }

  func received(body: UnsafeRawBufferPointer) throws(Failure) {
    if refusesBinary, shown < Self.binaryWindow, body.contains(0) {
      throw Failure(
        .writeError,
        "Binary output can mess up your terminal. Use --output FILE, or '--output -' to show it anyway"
      )
    }
    shown += body.count
    checkRun?.received(body: body)
    try output.write(body)
  }

  /// Prepares for a retry. As in curl, the headers of a try without a body stay in the output.
  func rewind() throws(Failure) {
    if shown > 0 { try output.rewind() }
    shown = 0
  }

  private func forTerminal(_ line: Bytes) -> Bytes {
    let text = Bytes(line.trimmed.replacing("\t", with: " ").string.printable)
    guard stylesHeaders, let (name, value) = text.cut(at: ":") else { return text + "\r\n" }
    return "\u{1B}[1m\(name)\u{1B}[0m:\(value)\r\n"
  }
}
