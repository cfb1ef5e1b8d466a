import Base
import Curl
import Diagnostics
import IPDirect

/// Sends a transfer's headers and body where the flags say.
final class ReplyWriter: TransferObserver {
  /// How much of a body is searched for signs of binary data, as in curl.
  private static let binaryWindow = 2000

  let output: OutputFile
  var inspection: Inspection?

  private let headerFile: File?
  private let includesHeaders: Bool
  private let isOnTerminal: Bool
  private let refusesBinary: Bool
  private let stylesHeaders: Bool
  /// Header lines for a file that has no name yet.
  private var heldLines = Bytes()
  private var shown = 0

  init(
    output: OutputFile, target: Target, batch: Batch, headerFile: File?, terminal: Terminal?,
    stylesHeaders: Bool
  ) {
    (self.output, self.headerFile) = (output, headerFile)
    includesHeaders = batch.operation.output.includesHeaders ?? batch.options.wantsHeadOnly
    isOnTerminal = output.isStandardOutput && terminal != nil
    refusesBinary = isOnTerminal && target.place == .standardOutput
    self.stylesHeaders = stylesHeaders && terminal?.usesColour == true
  }

  func received(headerLine: Bytes) throws(Failure) {
    do {
      try headerFile?.write(headerFile?.isTerminal == true ? forTerminal(headerLine) : headerLine)
    } catch {
      throw Failure(.writeError, "Failure writing the headers: \(error)")
    }
    guard includesHeaders else { return }
    heldLines += isOnTerminal ? forTerminal(headerLine) : headerLine
    if !output.awaitsName { try releaseHeaders() }
  }

  func received(head: ReplyHead, isFinal: Bool) throws(Failure) {
    guard output.awaitsName else { return }
    if let disposition = head.headers.values("Content-Disposition").first {
      output.adoptName(from: disposition)
    }
    if !output.awaitsName { try releaseHeaders() }
  }

  func received(body: UnsafeRawBufferPointer) throws(Failure) {
    if refusesBinary, shown < Self.binaryWindow, body.contains(0) {
      throw Failure(
        .writeError,
        "Binary output can mess up your terminal. Use --output FILE, or '--output -' to show it anyway"
      )
    }
    shown += body.count
    inspection?.received(body: body)
    try releaseHeaders()
    try output.write(body)
  }

  func releaseHeaders() throws(Failure) {
    guard !heldLines.isEmpty else { return }
    defer { heldLines = Bytes() }
    try heldLines.withBuffer(output.write)
  }

  private func forTerminal(_ line: Bytes) -> Bytes {
    let text = Bytes(line.trimmed.replacing("\t", with: " ").string.printable)
    guard stylesHeaders, let (name, value) = text.cut(at: ":") else { return text + "\r\n" }
    return "\u{1B}[1m\(name)\u{1B}[0m:\(value)\r\n"
  }
}
