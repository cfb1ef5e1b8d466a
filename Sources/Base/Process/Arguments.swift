import Glibc

/// The command line.
package enum Arguments {
  /// The name that the program was called by, without its directory.
  package static var programName: Bytes {
    guard CommandLine.argc > 0, let first = CommandLine.unsafeArgv[0] else { return "" }
    return Bytes(cString: first).fileName
  }

  /// As raw bytes: `CommandLine.arguments` would replace what is not UTF-8. The name is left out.
  package static var all: [Bytes] {
    (1..<max(1, Int(CommandLine.argc))).compactMap { CommandLine.unsafeArgv[$0] }.map {
      Bytes(cString: $0)
    }
  }

  /// Overwrites an argument, so that other users no longer see it in the process list.
  package static func conceal(at position: Int) {
    guard (0..<Int(CommandLine.argc) - 1).contains(position),
      let word = CommandLine.unsafeArgv[position + 1]
    else { return }
    word.update(repeating: CChar(UInt8(ascii: "*")), count: strlen(word))
  }
}
