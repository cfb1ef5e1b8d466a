import Base
import Connect
import Curl

/// Writes `-v`, `--trace` and `--trace-ascii` in curl's layouts.
final class Tracer {
  private let style: ConsoleSettings.Trace
  private let showsTime: Bool
  private let showsIDs: Bool
  private let console: Console
  private let writer: QueuedWriter
  private var file: File?
  /// False if the body and the trace go to one terminal, where a line about the data adds nothing.
  private let mentionsData: Bool
  private var lastWasData = false

  init?(_ settings: ConsoleSettings, console: Console) throws(Failure) {
    guard let style = settings.trace else { return nil }
    self.style = style
    showsTime = settings.tracesTime || settings.verbosity >= 2
    showsIDs = settings.tracesIDs || settings.verbosity >= 2
    self.console = console
    writer = QueuedWriter(in: console.output)
    mentionsData = !(File.standardOutput.isTerminal && console.file.isTerminal)
    guard case .dump(let path, _) = style, path != "%" else { return }
    file = try Failure.prefixing("Cannot open the trace file '\(path)'", code: .writeError) {
      path == "-" ? .standardOutput : try File(path, .truncate)
    }
  }

  func record(_ kind: TraceKind, _ data: UnsafeRawBufferPointer, about subject: Log.Subject) {
    let time = Clock.wall
    var stamp =
      showsTime
      ? Clock.format(Int(time), as: "%H:%M:%S.", local: true)
        + String(Int(time.truncatingRemainder(dividingBy: 1) * 1e6)).padded(left: 6, with: "0")
        + " " : ""
    if showsIDs {
      let numbers = [subject.transfer, subject.connection].map { $0.map(String.init) ?? "x" }
      stamp += "[\(numbers.joined(separator: "-"))] "
    }
    let text =
      if case .dump(_, let hex) = style { dump(kind, Bytes(data), hex: hex, stamp: stamp) } else {
        verbose(kind, data, stamp: stamp)
      }
    guard !text.isEmpty else { return }
    if let file { try? writer.write(text, to: file) } else { console.write(text) }
  }

  private func verbose(_ kind: TraceKind, _ data: UnsafeRawBufferPointer, stamp: String) -> Bytes {
    let mark: String
    switch kind {
    case .note: mark = "*"
    case .headerIn: mark = "<"
    case .headerOut: mark = ">"
    default:
      defer { lastWasData = true }
      guard mentionsData, !lastWasData else { return "" }
      return "\(stamp)\(kind == .dataIn || kind == .tlsIn ? "{" : "}") [\(data.count) bytes data]\n"
    }
    lastWasData = false
    let text = kind == .note ? Bytes(data).maskingSecrets : Bytes(data)
    // Header lines keep their CR, as scripts that read curl's output expect.
    return (text.removingSuffix("\n") ?? text).fields("\n").map { line -> Bytes in
      let bare = line.removingSuffix("\r")
      return "\(stamp)\(mark) \((bare ?? line).string.printable)\(bare == nil ? "" : "\r")\n"
    }.joined(by: "")
  }

  private func dump(_ kind: TraceKind, _ data: Bytes, hex: Bool, stamp: String) -> Bytes {
    let title: String
    switch kind {
    case .note: return "\(stamp)* \(data.trimmed.maskingSecrets.string.printable)\n"
    case .headerOut: title = "=> Send header"
    case .dataOut: title = "=> Send data"
    case .tlsOut: title = "=> Send SSL data"
    case .headerIn: title = "<= Recv header"
    case .dataIn: title = "<= Recv data"
    case .tlsIn: title = "<= Recv SSL data"
    }
    var text: Bytes = "\(stamp)\(title), \(data.count) bytes (0x\(String(data.count, radix: 16)))\n"
    var offset = 0
    while offset < data.count {
      var row = data.slice(offset..<min(offset + (hex ? 16 : 64), data.count))
      var next = offset + row.count
      if !hex, let end = data.slice(offset..<min(next + 2, data.count)).offset(of: "\r\n") {
        row = row.taking(end)
        next = offset + end + 2
      }
      text += "\(String(offset, radix: 16).padded(left: 4, with: "0")): "
      if hex { text += Bytes(row.map { Bytes([$0]).hex + " " }.joined().padded(right: 48)) }
      text += Bytes(row.map { (0x20..<0x7F).contains($0) ? $0 : 0x2E }) + "\n"
      offset = next
    }
    return text
  }
}
