import Base
import Curl
import IPDirect

/// Reads flags in curl's spellings, from the command line and from config files.
struct ArgumentParser {
  /// Far deeper than any real config, and what ends one that includes itself.
  static let includeLimit = 16
  /// A config that includes others many times over must end too.
  static let fileLimit = 1000

  struct Warning {
    let text: String
    /// It is about how an argument was quoted, and `-s` had not been read by then. As in curl, a
    /// later `-s` does not hide it.
    var precedesSilence = false
  }

  private(set) var settings = Settings()
  private(set) var warnings: [Warning] = []
  /// Positions on the command line that hold a secret.
  private(set) var secretPositions: [Int] = []
  /// Hears of the value of each flag, from whichever layer it comes.
  var onValue: ((Bytes) -> Void)?
  private var depth = 0
  private var filesRead = 0
  private var hasPassedIncludeLimit = false
  /// The config file that is being read, and the number of its line.
  private var place: (path: Bytes, line: Int)?

  init(for program: Program = .ipcurl) { settings.program = program }

  /// Reads the default config files, the environment and the arguments, in that order.
  mutating func read(_ arguments: [Bytes], environment: Environment) throws(Failure) {
    settings.variables.environment = environment
    let skipsDefaults = Self.disablesConfig(arguments)
    if !skipsDefaults || settings.program == .curl {
      for (path, layer) in ConfigFile.defaults(environment) where !skipsDefaults || layer == .config
      {
        settings.layer = layer
        try include(path)
      }
    }
    for spec in environment["IPCURL_RESOLVER"]?.words ?? [] {
      settings.operation.dns.add(.spec(spec), in: .environment)
    }
    settings.layer = .commandLine
    var position = 0
    var takesFlags = true
    while position < arguments.count, settings.infoCommand == nil {
      let word = arguments[position]
      if takesFlags, word == "--" {
        takesFlags = false
      } else if takesFlags, Self.startsCommand(word) {
        return try read(command: word, arguments.dropFirst(position + 1))
      } else if takesFlags, word.hasPrefix("-") {
        let next = position + 1 < arguments.count ? arguments[position + 1] : nil
        let use = try apply(flag: word, next: next)
        if use.tookNext { position += 1 }
        if use.wasSecret { secretPositions.append(position) }
      } else if takesFlags, word.hasPrefix("\u{2013}") || word.hasPrefix("\u{2014}") {
        throw Failure(
          .usage,
          "option \(word.upTo("=").taking(40)): starts with a typographic dash; type - or --")
      } else {
        settings.operation.urls.append(word)
      }
      position += 1
    }
  }

  private static func startsCommand(_ word: Bytes) -> Bool {
    word.upTo("=").equalsIgnoringCase("--exec")
  }

  /// Some people put `--` before a command.
  private mutating func read(command flag: Bytes, _ rest: ArraySlice<Bytes>) throws(Failure) {
    let attached = flag.cut(at: "=").map { [$0.after] } ?? []
    let words = attached + rest.dropFirst(attached.isEmpty && rest.first == "--" ? 1 : 0)
    guard words.first?.isEmpty == false else {
      throw Failure(.usage, "option --exec: needs a value: <command>")
    }
    try settings.choose(.exec(command: words))
  }

  /// curl heeds `-q` only as the first argument. Anywhere else it would be accepted and do nothing.
  private static func disablesConfig(_ arguments: [Bytes]) -> Bool {
    var isValue = false
    for word in arguments.prefix(while: { $0 != "--" }) {
      guard !isValue, word.hasPrefix("-") else {
        isValue = false
        continue
      }
      guard !startsCommand(word) else { return false }
      if let name = word.removingPrefix("--") {
        if name == "disable" { return true }
        isValue =
          (try? OptionTable.option(long: name.removingPrefix("expand-") ?? name))?.option
          .placeholder != nil
        continue
      }
      for index in 1..<max(1, word.count) {
        if word[index] == "q" { return true }
        guard OptionTable.option(short: word[index])?.placeholder != nil else { continue }
        isValue = index == word.count - 1
        break
      }
    }
    return false
  }

  private mutating func apply(flag: Bytes, next: Bytes?) throws(Failure) -> (
    tookNext: Bool, wasSecret: Bool
  ) {
    guard let long = flag.removingPrefix("--") else { return try apply(letters: flag, next: next) }
    let name = long.upTo("=")
    let attached = long.cut(at: "=")?.after
    let expanded = name.removingPrefix("expand-")
    let (option, isOn) = try OptionTable.option(long: expanded ?? name)
    guard option.placeholder != nil || option.isUnsupported || (attached == nil && expanded == nil)
    else {
      throw Failure(.usage, "option --\(name): takes no value")
    }
    let value = option.placeholder == nil ? nil : attached ?? next
    try perform(
      option, spelled: "--\(name)", isOn: isOn, value: value, expands: expanded != nil, next: next)
    return (value != nil && attached == nil, option.isSecret)
  }

  /// `-fsSLo file` and `-XPOST`.
  private mutating func apply(letters: Bytes, next: Bytes?) throws(Failure) -> (
    tookNext: Bool, wasSecret: Bool
  ) {
    guard letters.count > 1 else {
      throw Failure(.usage, "option -: is unknown; see 'ipcurl --help'")
    }
    for index in 1..<letters.count {
      let spelled = "-\(letters.slice(index..<index + 1))"
      guard let option = OptionTable.option(short: letters[index]) else {
        throw Failure(.usage, "option \(spelled): is unknown; see 'ipcurl --help all'")
      }
      guard option.placeholder != nil else {
        try perform(option, spelled: spelled, isOn: true, value: nil, expands: false, next: next)
        if letters[index] == "v" {
          repeatVerbose(times: letters.taking(index + 1).count { $0 == "v" })
        }
        continue
      }
      let isLast = index == letters.count - 1
      let value = isLast ? next : letters.dropping(index + 1)
      try perform(option, spelled: spelled, isOn: true, value: value, expands: false, next: next)
      return (isLast, option.isSecret)
    }
    return (false, false)
  }

  /// Only the `v`s of one argument add up.
  private mutating func repeatVerbose(times: Int) {
    settings.console.verbosity = times
    if times >= 3 { settings.console.trace = .dump(path: "%", hex: false) }
  }

  private mutating func perform(
    _ option: Option, spelled: String, isOn: Bool, value: Bytes?, expands: Bool, next: Bytes?
  ) throws(Failure) {
    // To turn off what ipcurl never does asks for nothing.
    if case .refused = option.action, !isOn, option.isNamed("tls-earlydata") { return }
    guard !option.isRefused(by: settings.program) else {
      throw Failure(.usage, "option \(spelled): is not supported: \(option.summary)")
    }
    guard value != nil || option.placeholder == nil else {
      throw Failure(.usage, "option \(spelled): needs a value: <\(option.placeholder ?? "")>")
    }
    var text = value ?? ""
    // U+2018 to U+201F are the typographic quotes.
    if text.array.starts(with: [0xE2, 0x80]), (0x98...0x9F).contains(text.at(2) ?? 0) {
      let quotes = place == nil ? "' or \"" : "\""
      warnOfQuoting("the value of \(spelled) starts with a typographic quote; type \(quotes)")
    }
    do {
      if expands { text = try settings.variables.expand(text) }
      onValue?(text)
      switch option.action {
      case .toggle(let act): try act(&settings, isOn)
      case .trigger(let act): try act(&settings)
      case .value(_, let act): try act(&settings, text)
      case .curlToggle(let name, let scope):
        settings.set(CurlOption(name, .number(isOn ? 1 : 0), flag: spelled), scope)
      case .curlText(_, let name, let scope):
        settings.set(
          CurlOption(name, .text(text.isEmpty ? nil : try text.oneLine()), flag: spelled), scope)
      case .curlFile(_, let name, let scope):
        settings.set(
          CurlOption(name, text.isEmpty ? .text(nil) : .file(try text.oneLine()), flag: spelled),
          scope)
      case .refused, .ignored, .foreign: warn("\(spelled) is ignored: \(option.summary)")
      case .config: break
      case .command: throw Failure(.usage, "it works only on the command line, and as --exec")
      }
    } catch {
      var failure = error as? Failure ?? Failure(.usage, "\(error)")
      failure.message = "option \(spelled): \(failure.message)"
      throw failure
    }
    if let place, settings.layer.isDefault {
      settings.operation.origins.record(option.name, fromDefaultFile: place.path)
    } else {
      settings.operation.origins.recordTyped(option.long, isOn: isOn)
    }
    if case .config = option.action { try include(text) }
    if case .help(nil) = settings.infoCommand { settings.infoCommand = .help(topic: next) }
  }

  private mutating func include(_ path: Bytes) throws(Failure) {
    filesRead += 1
    guard depth < Self.includeLimit, filesRead <= Self.fileLimit else {
      hasPassedIncludeLimit = true
      throw Failure(
        .usage,
        "Config files include one another too deeply (limits: \(Self.includeLimit) levels, \(Self.fileLimit) files) at '\(path)'"
      )
    }
    depth += 1
    defer { depth -= 1 }
    try read(config: try TextFile.read(path, purpose: "config file"), named: path)
  }

  mutating func read(config text: Bytes, named path: Bytes) throws(Failure) {
    let outer = place
    defer { place = outer }
    for line in TextLines(text) where settings.infoCommand == nil {
      guard let entry = ConfigFile.Entry(line.text) else { continue }
      place = (path, line.number)
      do {
        try apply(entry)
      } catch {
        // That error names its file already, and is never only a warning.
        if hasPassedIncludeLimit { throw error }
        // curl's file is shared with curl, and may hold what only curl knows.
        guard settings.layer == .curlrc, !Self.narrowsTrust(entry.flag) else {
          throw Failure(error.code, located(error.message))
        }
        warn(error.message)
      }
    }
  }

  private mutating func apply(_ entry: ConfigFile.Entry) throws(Failure) {
    let before = settings.layer.isDefault ? settings.operation.request : nil
    let use = try apply(flag: entry.flag, next: entry.value)
    if entry.hasExtraWords {
      warnOfQuoting(
        "only the first word is the value of \(entry.flag); put double quotes around it")
    } else if entry.hasWordsAfterQuote {
      warnOfQuoting("the text after the quoted value of \(entry.flag) is skipped")
    } else if entry.hasSingleQuote {
      warnOfQuoting("the single quote is part of the value of \(entry.flag); use double quotes")
    }
    if entry.value != nil, !use.tookNext, settings.infoCommand == nil {
      throw Failure(.usage, "option \(entry.flag): takes no value")
    }
    guard let before else { return }
    do {
      try settings.operation.request.checkLibcurlAccepts(since: before)
    } catch {
      guard !Self.narrowsTrust(entry.flag) else { throw error }
      settings.operation.request = before
      warn(error.message)
    }
  }

  private static func narrowsTrust(_ flag: Bytes) -> Bool {
    guard let name = flag.removingPrefix("--")?.upTo("=") else { return false }
    return (try? OptionTable.option(long: name.removingPrefix("expand-") ?? name))?.option
      .narrowsTrust == true
  }

  private mutating func warn(_ text: String) { warnings.append(Warning(text: located(text))) }

  private mutating func warnOfQuoting(_ text: String) {
    let precedesSilence = !settings.layer.isDefault && settings.console.showsMessages
    warnings.append(Warning(text: located(text), precedesSilence: precedesSilence))
  }

  private func located(_ text: String) -> String {
    place.map { "\($0.path):\($0.line): \(text)" } ?? text
  }
}
