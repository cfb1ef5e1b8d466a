import Base
import Curl
import HTTPDNS

/// The text of `--help`, `--manual`, `--generate` and `--version`.
enum Help {
  /// One short of a small terminal, since some wrap a line that fills it.
  private static let width = 79
  private static let summaryColumn = 30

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
    case .help(let topic?):
      let name = topic.lowercased.string
      if let list = (program == .curl ? curlListing(name) : nil) ?? listing(name) { return list }
      if let option = (OptionTable.all + OptionGroup.warmOptions).first(where: { $0.name == name })
      {
        return page.text(of: [option.entry])
      }
      // In curl, an unknown category is no error.
      guard program != .curl else {
        return "Unknown category. These are the categories:\n\n" + curlCategories
      }
      let cause = topic.usageError(
        "an option or one of " + OptionTable.helpTopics.joined(separator: ", "))
      throw Failure(.usage, "option --help: \(cause.message)")
    case .manual: return page.text(of: Manual.sections)
    case .generate(let kind): return try generate(kind)
    case .embeddedAuthorities: return ""
    case .version:
      return """
        \(program.versionLine)
        Protocols: http https
        Features: HTTPDNS \(Libcurl.features.joined(separator: " "))
        \(Process.staticLibraries.map { "Static: \($0)\n" } ?? "")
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
    let options = OptionTable.all.filter { $0.traits.contains(.inShortHelp) }
    // rustup and the installers made from it look for this very line before they ask for the rest.
    let pointer = program == .curl ? "For all options use the manual or \"--help all\".\n" : ""
    return """
      Usage: \(program.rawValue) [options] URL...
      Fetch as curl does, from addresses that HTTPDNS gives in place of system DNS.
      Default resolvers: \(Resolver.defaultNames.joined(separator: ", "))
      Example: \(program.rawValue) -fL --expect-status 200 -o page.html https://example.com/

      \(options.map(line).joined())
      curl's other HTTP flags work too. For more: --help all, --help CATEGORY,
      --help --FLAG or --manual. '--help category' lists the categories.
      \(pointer)
      """
  }

  /// `nil` if there is no such topic.
  private static func listing(_ topic: String) -> String? {
    guard topic != "category" else {
      return lines(for: OptionTable.groups.map { ($0.name, $0.title) })
    }
    let groups = OptionTable.groups.filter { topic == "all" || topic == $0.name }
    let lists = groups.map { "\($0.name): \($0.title)\n" + $0.options.map(line).joined() }
    return groups.isEmpty ? nil : lists.joined(separator: "\n")
  }

  /// The same for curl's categories.
  private static func curlListing(_ topic: String) -> String? {
    guard topic != "category" else { return curlCategories }
    guard let category = CurlCategory(rawValue: topic) else { return nil }
    let options = OptionTable.groups.flatMap { group in
      group.options.filter { (group.categories + $0.categories).contains(category) }
    }
    return "\(topic): \(category.title)\n" + options.map(line).joined()
  }

  /// curl's come first.
  private static var curlCategories: String {
    let curl = CurlCategory.allCases.map { ($0.rawValue, $0.title) }
    let ours = OptionTable.groups.filter { CurlCategory(rawValue: $0.name) == nil }
    return lines(for: curl + ours.map { ($0.name, $0.title) })
  }

  private static func lines(for categories: [(name: String, title: String)]) -> String {
    categories.map { " \($0.name.padded(right: 12))\($0.title)\n" }.joined()
  }

  private static func option(spelled flag: Bytes) throws(Failure) -> Option {
    if let name = flag.removingPrefix("--") {
      return try FlagScanner.option(named: name).option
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
