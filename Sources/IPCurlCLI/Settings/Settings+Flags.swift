import Base
import Curl

/// An operation is the result of its flags. So to drop a flag, or to take in the text of its file, the
/// flags are applied again. No action opens a file or has any other effect.
extension Settings {
  /// Does what the flag asks, and adds it to the operation's flags.
  mutating func apply(_ flag: Flag) throws(Failure) {
    current = flag
    try Failure.prefixing("option \(flag.spelling)") { try perform(flag.option.action, for: flag) }
    operation.flags.append(flag)
  }

  private mutating func perform(_ action: Option.Action, for flag: Flag) throws {
    let text = flag.value
    switch action {
    case .toggle(let act): try act(&self, flag.isOn)
    case .trigger(let act): try act(&self)
    case .value(_, let act): try act(&self, text)
    case .valueOrFile(_, _, _, let act):
      guard let path = flag.file?.path else { return try act(&self, .text(text)) }
      if let contents = try flag.fileText?.get() {
        try act(&self, .file(path: path, text: contents))
      }
    case .curlToggle(let id, let scope): set(CurlOption(id, flag.isOn), scope)
    case .curlText(_, let id, let scope):
      set(CurlOption(id, text.isEmpty ? nil : try text.oneLine()), scope)
    case .curlFile(let id, let scope):
      set(CurlOption(id, text.isEmpty ? .text(nil) : .file(try text.oneLine())), scope)
    case .config, .variable, .disable, .command, .refused, .ignored, .foreign: break
    }
  }

  /// Sets a libcurl option that ipcurl itself need not know of, for this operation.
  mutating func set(_ given: CurlOption, _ scope: Scope = .request) {
    var option = given
    option.flag = current?.spelling
    option.leavesConnection = current?.has(.leavesConnection) == true
    option.leavesResponse = current?.has(.leavesResponse) == true
    switch scope {
    case .request: operation.request.passThrough.put(option)
    case .tls: operation.request.tls.passThrough.put(option)
    case .proxy: operation.request.network.proxyPassThrough.put(option)
    }
  }
}

extension Operation {
  /// Reads the files that stand in for values, such as those of `-H @FILE` and `--url @FILE`.
  mutating func readFiles(ifAllAre isReadable: (Bytes) -> Bool) throws(Failure) {
    let paths = flags.compactMap(\.file?.path)
    guard !paths.isEmpty, paths.allSatisfy(isReadable) else { return }
    for index in flags.indices {
      guard let (path, purpose) = flags[index].file else { continue }
      flags[index].fileText = Result { () throws(Failure) in
        try TextFile.read(path, purpose: purpose)
      }
    }
    try applyFlagsAgain()
  }

  /// Drops the defaults that match, and returns them.
  @discardableResult
  mutating func dropDefaults(where matches: (Flag) -> Bool) throws(Failure) -> [Flag] {
    let dropped = flags.filter { $0.isDefault && matches($0) }
    guard !dropped.isEmpty else { return [] }
    flags.removeAll { $0.isDefault && matches($0) }
    try applyFlagsAgain()
    return dropped
  }

  private mutating func applyFlagsAgain() throws(Failure) {
    var settings = Settings()
    for flag in flags {
      do {
        try settings.apply(flag)
      } catch {
        guard flag.layer == .curlrc, !flag.has(.narrowsTrust) else {
          throw Failure(error.code, located(error.message, at: flag.place))
        }
        settings.operation.warnings.append(located(error.message, at: flag.place))
      }
    }
    // Later operations share these already, and no flag that sets them is ever dropped.
    settings.operation.dns = dns
    settings.operation.request.dns = request.dns
    settings.operation.request.resolveTable = request.resolveTable
    settings.operation.resolveEntries = resolveEntries
    self = settings.operation
  }
}
