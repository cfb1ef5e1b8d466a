import Glibc

/// What a stream's terminal can show.
package struct Terminal: Sendable {
  package let width: Int
  package let usesColour: Bool

  package init(width: Int, usesColour: Bool) { (self.width, self.usesColour) = (width, usesColour) }

  package init(_ file: File, environment: Environment) {
    var size = winsize()
    let isTerminal = ioctl(file.descriptor, UInt(TIOCGWINSZ), &size) == 0
    let columns = size.ws_col > 0 ? Int(size.ws_col) : environment["COLUMNS"]?.wholeNumber
    width = min(max(columns ?? 80, 20), 1000)
    usesColour = isTerminal && environment["NO_COLOR"] == nil && environment["TERM"] != "dumb"
  }

  /// Asks on the terminal, without echo; on stderr and stdin where there is none.
  package static func askForPassword(_ prompt: String) -> Bytes {
    getpass(prompt).map { Bytes(cString: $0) } ?? ""
  }
}
