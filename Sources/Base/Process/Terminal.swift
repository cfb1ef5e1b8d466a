import Glibc

/// The width and the colour support of the terminal that a stream writes to.
package struct Terminal: Sendable {
  package let width: Int
  package let usesColour: Bool

  package init(_ file: File, environment: Environment) {
    var size = winsize()
    let isTerminal = ioctl(file.descriptor, UInt(TIOCGWINSZ), &size) == 0
    let columns = size.ws_col > 0 ? Int(size.ws_col) : environment["COLUMNS"]?.wholeNumber
    width = min(max(columns ?? 80, 20), 1000)
    usesColour = isTerminal && environment["NO_COLOR"] == nil && environment["TERM"] != "dumb"
  }

  /// Asks on the terminal, without echo; on stderr and stdin where there is none.
  /// `getpass` would turn Ctrl-C into part of the password.
  package static func askForPassword(_ prompt: String) -> Bytes {
    let input = (try? File("/dev/tty", .read)) ?? .standardInput
    let output = (try? File("/dev/tty", .append)) ?? .standardError
    var original = termios()
    let isTerminal = tcgetattr(input.descriptor, &original) == 0
    var withoutEcho = original
    withoutEcho.c_lflag &= ~tcflag_t(ECHO)
    if isTerminal { tcsetattr(input.descriptor, TCSAFLUSH, &withoutEcho) }
    try? output.write(Bytes(prompt))
    var password = Bytes()
    var byte: UInt8 = 0
    while password.count < 4096, read(input.descriptor, &byte, 1) == 1, byte != "\n" {
      password.append(byte)
    }
    if isTerminal { tcsetattr(input.descriptor, TCSAFLUSH, &original) }
    try? output.write("\n")
    return password.removingSuffix("\r") ?? password
  }
}
