import Base
import Curl
import HTTPDNS

/// The text of `--help`, `--manual`, `--generate` and `--version`.
enum Help {
  /// One short of a small terminal, since some wrap a line that fills it.
  private static let width = 79
  private static let summaryColumn = 30

  /// What the first screen has room for.
  private static let firstFlags: [Bytes] = [
    "data", "header", "output", "location", "fail", "silent", "verbose", "resolver", "ip", "trust",
    "lookup", "timing", "compare", "probe", "exec",
  ]

  static func text(
    for infoCommand: Settings.InfoCommand, of program: Program, environment: Environment
  ) throws(Failure)
    -> String
  {
    let columns = Terminal(.standardOutput, environment: environment).width
    let page = PlainText(width: min(width, max(columns - 1, 40)))
    switch infoCommand {
    case .help(nil): return firstScreen(of: program)
    case .help(let topic?) where topic.hasPrefix("-"):
      return page.text(of: [try option(spelled: topic).entry])
    case .help(let topic?): return try program == .curl ? curlListing(topic) : listing(topic)
    case .manual: return page.text(of: Manual.sections)
    case .generate(let kind): return try generate(kind)
    case .embeddedAuthorities: return ""
    case .version:
      return """
        \(program.versionLine)
        Protocols: http https
        Features: HTTPDNS \(Libcurl.features.joined(separator: " "))
        \(StaticBuild.libraries.map { "Static: \($0)\n" } ?? "")
        """
    }
  }

  private static func generate(_ kind: Bytes) throws(Failure) -> String {
    switch GeneratedFile(rawValue: kind.lowercased.string) {
    case .man: return ManPage.text(of: Manual.sections)
    case .bash: return BashCompletion.script
    case .zsh: return ZshCompletion.script
    case .fish: return FishCompletion.script
    case nil:
      let kinds = GeneratedFile.allCases.map(\.rawValue).joined(separator: ", ")
      throw Failure(.usage, "option --generate: \(kind.usageError("one of " + kinds).message)")
    }
  }

  private static func firstScreen(of program: Program) -> String {
    let options = firstFlags.compactMap { try? OptionTable.option(long: $0).option }
    // rustup and the installers made from it look for this very line before they ask for the rest.
    let pointer = program == .curl ? "For all options use the manual or \"--help all\".\n" : ""
    return """
      Usage: \(program.rawValue) [options] URL...
      Fetch as curl does, from addresses that HTTPDNS gives in place of system DNS.
      Default resolvers: \(Resolver.defaultNames.joined(separator: ", "))

      \(options.map(line).joined())
      curl's other HTTP flags work too. For more: --help all, --help CATEGORY,
      --help --FLAG or --manual. '--help category' lists the categories.
      \(pointer)
      """
  }

  private static func listing(_ topic: Bytes) throws(Failure) -> String {
    func listing(of group: OptionGroup) -> String {
      "\(group.name): \(group.title)\n" + group.options.map(line).joined()
    }
    switch topic.lowercased.string {
    case "all": return OptionTable.groups.map(listing(of:)).joined(separator: "\n")
    case "category":
      return OptionTable.groups.map { " \($0.name.padded(right: 12))\($0.title)\n" }.joined()
    case let name:
      guard let group = OptionTable.groups.first(where: { $0.name == name }) else {
        let cause = topic.usageError(
          "a --flag or one of " + OptionTable.helpTopics.joined(separator: ", "))
        throw Failure(.usage, "option --help: \(cause.message)")
      }
      return listing(of: group)
    }
  }

  /// curl's categories come first. An unknown one lists them all, and is no error.
  private static func curlListing(_ topic: Bytes) -> String {
    let name = topic.lowercased.string
    if let category = CurlCategory.all.first(where: { $0.name == name }) {
      return "\(name): \(category.title)\n" + category.options.map(line).joined()
    }
    if name != "category", let ours = try? listing(topic) { return ours }
    let ours = OptionTable.groups.filter { group in
      !CurlCategory.all.contains { $0.name == group.name }
    }
    let entries = CurlCategory.all.map { ($0.name, $0.title) } + ours.map { ($0.name, $0.title) }
    return (name == "category" ? "" : "Unknown category. These are the categories:\n\n")
      + entries.map { " \($0.padded(right: 12))\($1)\n" }.joined()
  }

  private static func option(spelled flag: Bytes) throws(Failure) -> Option {
    if let name = flag.removingPrefix("--") {
      return try OptionTable.option(long: name.removingPrefix("expand-") ?? name).option
    }
    guard flag.count == 2, let option = OptionTable.option(short: flag[1]) else {
      throw Failure(.usage, "option \(flag.taking(60)): is unknown; see 'ipcurl --help all'")
    }
    return option
  }

  /// A flag and its summary, on one line wherever they fit, so that `grep` shows both.
  private static func line(_ option: Option) -> String {
    let flag = (option.short == nil ? "     " : " ") + option.synopsis
    let summary = option.summary.description
    let column = min(summaryColumn, width - summary.count)
    let line = (flag + "  ").padded(right: column) + summary
    return line.count <= width
      ? line + "\n" : flag + "\n" + "".padded(right: column) + summary + "\n"
  }
}
