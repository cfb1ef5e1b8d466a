import Base

/// Sets the manual in the man(7) macros.
enum ManPage {
  /// Not the clock's, so that the same source always gives the same page.
  private static let date = "2026-12-29"

  static func text(of blocks: [Block]) -> String {
    let head = [
      #".\" Written by 'ipcurl --generate man'. Change the source, then run 'make generate'."#,
      #".TH IPCURL 1 \#(date) "ipcurl \#(version)" "User Commands""#,
      // A hyphen at a line's end would pass for part of a flag.
      ".nh", ".ad l",
    ]
    return (head + lines(of: blocks, break: ".PP")).map { $0 + "\n" }.joined()
  }

  /// A heading or a term starts a paragraph itself, so its first block needs no break.
  private static func lines(of blocks: [Block], break macro: String) -> [String] {
    blocks.enumerated().flatMap { index, block -> [String] in
      let start = index == 0 ? [] : [macro]
      return switch block {
      case .section(let title, let body):
        [".SH " + escaped(title.uppercased())] + lines(of: body, break: ".PP")
      case .subsection(let title, let body):
        [".SS " + escaped(title)] + lines(of: body, break: ".PP")
      case .paragraph(let text): start + escaped(text).wrapped(to: 76).map(textLine)
      case .example(let lines):
        start + [".EX"] + lines.map { "  " + escaped($0) } + [".EE"]
      case .term(let name, let body):
        [".TP", ".B " + escaped(name)] + lines(of: body, break: ".IP")
      }
    }
  }

  private static func textLine(_ line: String) -> String {
    line.utf8.first == UInt8(ascii: ".") ? #"\&"# + line : line
  }

  /// Keeps each character as it is typed, so that what is copied from the page runs.
  private static func escaped(_ text: String) -> String {
    let escapes: [Character: String] = [
      "\\": #"\e"#, "-": #"\-"#, "'": #"\(aq"#, "\"": #"\(dq"#, "`": #"\(ga"#, "~": #"\(ti"#,
      "^": #"\(ha"#,
    ]
    return text.map { escapes[$0] ?? String($0) }.joined()
  }
}
