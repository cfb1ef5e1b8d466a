import Base

/// Fills `Settings` from the config files and the command line. Of other files it reads only those of
/// `--variable`.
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
  /// Is asked before a file is read. If it says no, the file is skipped.
  var mayRead: (_ path: Bytes) -> Bool = { _ in true }
  private var layer = Settings.Layer.commandLine
  private var depth = 0
  private var filesRead = 0
  private var hasPassedIncludeLimit = false
  /// The config file that is being read, and the number of its line.
  private var place: (path: Bytes, line: Int)?

  init(for program: Program = .ipcurl) { settings.program = program }

  /// Reads the default config files, the environment and the arguments, in that order.
  mutating func read(_ arguments: [Bytes], environment: Environment) throws(Failure) {
    let scanner = FlagScanner(arguments)
    secretPositions = scanner.secretPositions
    settings.variables.environment = environment
    // curl heeds `-q` only as the first argument. Anywhere else it would be accepted and do nothing.
    let skipsDefaults = scanner.items.contains {
      if case .flag(let flag, _) = $0, case .disable = flag.option.action { true } else { false }
    }
    if !skipsDefaults || settings.program == .curl {
      for file in ConfigFile.defaults(environment) where !skipsDefaults || file.layer == .config {
        layer = file.layer
        try include(file.path)
      }
    }
    for spec in environment["IPCURL_RESOLVER"]?.words ?? [] {
      settings.operation.dns.add(.spec(spec), in: .environment)
    }
    layer = .commandLine
    try carryOut(scanner)
  }

  /// Reads the files that stand in for values. Nothing needs them if only information is asked for.
  mutating func readFiles() throws(Failure) {
    guard settings.infoCommand == nil else { return }
    try settings.changeEachOperation { [mayRead] settings throws(Failure) in
      try settings.operation.readFiles(ifAllAre: mayRead)
    }
  }

  private mutating func carryOut(_ scanner: FlagScanner) throws(Failure) {
    for item in scanner.items where settings.infoCommand == nil {
      switch item {
      case .flag(let flag, let expands): try carryOut(flag, expands: expands)
      case .url(let url):
        try settings.apply(Flag(option: OptionTable.bareURL, spelling: "", value: url))
      case .command(let flag, let words):
        guard place == nil else { throw Self.misplacedCommand(flag) }
        guard words.first?.isEmpty == false else {
          throw Failure(.usage, "option --exec: needs a value: <command>")
        }
        try settings.choose(.exec(command: words))
      }
    }
    if let failure = scanner.failure, settings.infoCommand == nil { throw failure }
  }

  private mutating func carryOut(_ given: Flag, expands: Bool) throws(Failure) {
    var flag = given
    flag.layer = layer
    flag.place = place
    let option = flag.option
    // To turn off what ipcurl never does asks for nothing.
    if case .refused = option.action, !flag.isOn { return }
    guard !option.isRefused(by: settings.program) else {
      throw Failure(.usage, "option \(flag.spelling): is not supported: \(option.summary)")
    }
    // U+2018 to U+201F are the typographic quotes.
    if flag.value.array.starts(with: [0xE2, 0x80]), (0x98...0x9F).contains(flag.value.at(2) ?? 0) {
      let quotes = place == nil ? "' or \"" : "\""
      warnOfQuoting("the value of \(flag.spelling) starts with a typographic quote; type \(quotes)")
    }
    try Failure.prefixing("option \(flag.spelling)") {
      if expands { flag.value = try settings.variables.expand(flag.value) }
      if case .variable = option.action { try settings.variables.define(flag.value, mayRead) }
    }
    try settings.apply(flag)
    switch option.action {
    case .config: try include(flag.value)
    case .command: throw Self.misplacedCommand(flag)
    case .ignored, .foreign: warn("\(flag.spelling) is ignored: \(option.summary)")
    default: break
    }
  }

  private static func misplacedCommand(_ flag: Flag) -> Failure {
    Failure(.usage, "option \(flag.spelling): it works only on the command line, and as --exec")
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
    guard mayRead(path) else { return }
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
        guard layer == .curlrc, !Self.narrowsTrust(entry.flag) else {
          throw Failure(error.code, located(error.message, at: place))
        }
        warn(error.message)
      }
    }
  }

  private mutating func apply(_ entry: ConfigFile.Entry) throws(Failure) {
    let before = layer.isDefault ? settings.operation.request : nil
    try carryOut(FlagScanner(entry))
    if let warning = entry.warning { warnOfQuoting(warning) }
    guard let before else { return }
    do {
      try settings.operation.request.checkLibcurlAccepts(since: before)
    } catch {
      guard !Self.narrowsTrust(entry.flag) else { throw error }
      settings.operation.request = before
      settings.operation.flags.removeLast()
      warn(error.message)
    }
  }

  private static func narrowsTrust(_ flag: Bytes) -> Bool {
    let option = flag.removingPrefix("--").flatMap { try? FlagScanner.option(named: $0.upTo("=")) }
    return option?.option.traits.isSuperset(of: .narrowsTrust) == true
  }

  private mutating func warn(_ text: String) {
    warnings.append(Warning(text: located(text, at: place)))
  }

  private mutating func warnOfQuoting(_ text: String) {
    let precedesSilence = !layer.isDefault && settings.console.showsMessages
    warnings.append(Warning(text: located(text, at: place), precedesSilence: precedesSilence))
  }
}
