extension Option {
  /// What a shell can offer as an option's value.
  enum Completion: Hashable {
    case file, directory, fileAfterAt, nothing
    case words([String])
  }

  /// `nil` if no value follows the option.
  var completion: Completion? {
    switch placeholder?.kind {
    case nil: isNamed("help") ? .words(OptionTable.helpTopics) : nil
    case .text: .nothing
    case .file, .outputFile: .file
    case .directory: .directory
    case .textOrFile: .fileAfterAt
    case .words(let words): .words(words())
    }
  }
}
