/// A category of `--help`.
struct OptionGroup: Sendable {
  let name: String
  let title: String
  /// Flags that curl lacks. They are never matched by a prefix, which would take one from curl's.
  var isOurs = false
  let options: [Option]
}
