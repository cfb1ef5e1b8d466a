import Base

/// One line on a terminal that says how far a long run has come.
final class StatusLine {
  /// A run that is over sooner shows nothing.
  private static let interval: Seconds = 0.1

  private let terminal: File?
  private let width: Int
  private var lastDrawn = Clock.now
  private var length = 0

  /// Without a terminal it shows nothing.
  init(on file: File?, environment: Environment) {
    terminal = file?.isTerminal == true ? file : nil
    width = terminal.map { Terminal($0, environment: environment).width } ?? Page.width
  }

  func show(_ activity: String, done: Int, of total: Int) {
    guard let terminal, Clock.now - lastDrawn >= Self.interval else { return }
    let filled = Int(20 * Double(done) / Double(max(1, total)))
    let bar = String(repeating: "#", count: filled).padded(right: 20)
    let text = "\(activity) [\(bar)] \(done)/\(total)  Ctrl-C reports so far".prefix(width - 3)
    try? terminal.write("\r\(String(text).padded(right: length))")
    lastDrawn = Clock.now
    length = max(length, text.count)
  }

  func clear() {
    // The terminal may have echoed ^C behind the text.
    if length > 0 { try? terminal?.write("\r\(String.spaces(length + 2))\r") }
    length = 0
  }
}
