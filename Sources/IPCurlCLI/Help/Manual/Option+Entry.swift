extension Option {
  /// `-o` and `--output`.
  var spellings: [String] { (short.map { ["-\($0)"] } ?? []) + ["--\(name)"] }

  /// `-o, --output <file>`.
  var synopsis: String {
    spellings.joined(separator: ", ") + (placeholder.map { " <\($0.name)>" } ?? "")
  }

  /// What a shell can offer after it. `nil` if no value follows.
  var completion: Placeholder.Kind? {
    isNamed("help") ? .words { OptionTable.helpTopics } : placeholder?.kind
  }

  /// What the manual says of the flag.
  var manualEntry: Block { .term(synopsis, explanation) }

  /// The entry for `--help --FLAG`, with the list that the manual gives a section to.
  var entry: Block {
    if case .ignored = action { return .term(synopsis, "Ignored: \(summary).") }
    guard !isUnsupported else { return .term(synopsis, "Not supported: \(summary).") }
    let list =
      switch name {
      case "write-out": Manual.variables
      case "resolver": Manual.resolverSpecs
      default: [Block]()
      }
    return .term(synopsis, explanation + list)
  }

  private var explanation: [Block] {
    [.paragraph("\(summary).")] + Block.prose(detail?.description ?? "")
  }
}
