/// A category of `--help`.
struct OptionGroup: Sendable {
  let name: String
  let title: String
  /// Those of curl's `--help` that list all its options.
  let categories: [CurlCategory]
  let options: [Option]

  /// Each of the options gets the role and the traits.
  init(
    name: String, title: String, role: Option.Role, traits: Option.Traits = [],
    categories: [CurlCategory] = [], options: [Option]
  ) {
    self.name = name
    self.title = title
    self.categories = categories
    self.options = options
    for option in options { option.inherit(role: role, traits: traits) }
  }
}
