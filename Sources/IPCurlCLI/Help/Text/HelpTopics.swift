/// The files that `--generate` prints.
enum GeneratedFile: String, CaseIterable {
  case man, bash, zsh, fish
}

extension OptionTable {
  /// What `--help` takes besides a flag.
  static var helpTopics: [String] { ["all", "category"] + groups.map(\.name) }
}
