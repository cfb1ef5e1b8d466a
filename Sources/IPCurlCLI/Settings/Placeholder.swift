/// What the help calls an option's value, and what kind of value that is.
struct Placeholder: Sendable, ExpressibleByStringLiteral {
  enum Kind: Sendable {
    case text
    /// The path of a file, or text that may hold one.
    case file
    /// A file that is written, whose directories `--create-dirs` makes.
    case outputFile
    case directory
    /// Text, in which `@` starts a path.
    case textOrFile
    /// What a shell offers. A word that ends in `=` or `/` is only the start of a value, whose rest
    /// may hold a path.
    case words(@Sendable () -> [String])
  }

  static let file = path("file")
  static let outputFile = Placeholder("file", .outputFile)
  static let directory = Placeholder("dir", .directory)
  static let data = textOrFile("data")

  let name: StaticString
  let kind: Kind

  init(stringLiteral name: StaticString) { self.init(name, .text) }

  private init(_ name: StaticString, _ kind: Kind) {
    self.name = name
    self.kind = kind
  }

  static func path(_ name: StaticString) -> Self { Self(name, .file) }

  static func textOrFile(_ name: StaticString) -> Self { Self(name, .textOrFile) }

  static func words(_ name: StaticString, _ words: @autoclosure @escaping @Sendable () -> [String])
    -> Self
  {
    Self(name, .words(words))
  }
}
