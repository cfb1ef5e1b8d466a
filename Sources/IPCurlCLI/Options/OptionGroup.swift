/// A category of `--help`.
struct OptionGroup: Sendable {
  let name: String
  let title: String
  let options: [Option]

  /// Each of the options gets the role, the traits and curl's categories.
  init(
    name: String, title: String, role: Option.Role, traits: Option.Traits = [],
    categories: CurlCategories = [], options: [Option]
  ) {
    self.name = name
    self.title = title
    self.options = options
    for option in options { option.inherit(role: role, traits: traits, categories: categories) }
  }
}
