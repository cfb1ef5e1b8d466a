import Base
import CCurl
import Curl

/// One flag. The parser, `--help`, the manual and the completions all come from these.
struct Option: Sendable {
  enum Action: Sendable {
    /// Takes no value, and has an opposite: `--x` and `--no-x`.
    case toggle(@Sendable (inout Settings, Bool) throws -> Void)
    /// Takes no value, and has no opposite.
    case trigger(@Sendable (inout Settings) throws -> Void)
    /// Takes a value, which the help calls by this name.
    case value(StaticString, @Sendable (inout Settings, Bytes) throws -> Void)
    /// A toggle that only sets one libcurl option.
    case curlToggle(CURLoption, Settings.Scope = .request)
    /// A value that only sets one libcurl option.
    case curlText(StaticString, CURLoption, Settings.Scope = .request)
    /// A path that only sets one libcurl option.
    case curlFile(StaticString, CURLoption, Settings.Scope)
    /// Reads a config file, which the parser does itself.
    case config
    /// Takes all the words that follow, which the parser does itself.
    case command
    /// curl has it and we do not. The summary is the reason.
    case refused
    /// curl takes it and does nothing. The summary is the reason, and the name is its value's.
    case ignored(StaticString?)
    /// It is for another protocol, so curl takes it and does nothing for HTTP. It is refused, but
    /// under the name `curl`, whose callers cannot be changed, it is ignored.
    case foreign(StaticString?)
  }

  let long: StaticString
  let short: Unicode.Scalar?
  let summary: StaticString
  /// More for the manual and for `--help --FLAG`.
  let detail: StaticString?
  /// The value is wiped from the process list, and never shown in an error.
  let isSecret: Bool
  /// No prefix matches it, because that prefix may have meant another flag in an earlier release.
  let needsWholeName: Bool
  /// It rules out servers, so a line of `.curlrc` that fails to set it is an error and no warning.
  let narrowsTrust: Bool
  let action: Action

  init(
    _ long: StaticString, _ short: Unicode.Scalar? = nil, _ summary: StaticString,
    detail: StaticString? = nil, isSecret: Bool = false, needsWholeName: Bool = false,
    narrowsTrust: Bool = false, _ action: Action
  ) {
    self.narrowsTrust = narrowsTrust
    self.needsWholeName = needsWholeName
    self.long = long
    self.short = short
    self.summary = summary
    self.detail = detail
    self.isSecret = isSecret
    self.action = action
  }

  init(
    _ long: StaticString, _ summary: StaticString, detail: StaticString? = nil,
    isSecret: Bool = false, needsWholeName: Bool = false, narrowsTrust: Bool = false,
    _ action: Action
  ) {
    self.init(
      long, nil, summary, detail: detail, isSecret: isSecret, needsWholeName: needsWholeName,
      narrowsTrust: narrowsTrust, action
    )
  }

  var name: String { long.description }

  /// What the help calls the value; `nil` if the flag takes none.
  var placeholder: String? {
    switch action {
    case .value(let name, _), .curlText(let name, _, _), .curlFile(let name, _, _): name.description
    case .ignored(let name), .foreign(let name): name?.description
    case .config: "file"
    case .command: "command"
    default: nil
    }
  }

  var isToggle: Bool {
    switch action {
    case .toggle, .curlToggle: true
    default: false
    }
  }

  /// It is refused or ignored, and the summary says why.
  var isUnsupported: Bool {
    switch action {
    case .refused, .ignored, .foreign: true
    default: false
    }
  }

  func isRefused(by program: Program) -> Bool {
    switch action {
    case .refused: true
    case .foreign: program != .curl
    default: false
    }
  }

  func isNamed(_ name: Bytes) -> Bool {
    long.utf8CodeUnitCount == name.count && long.withUTF8Buffer { $0.elementsEqual(name.array) }
  }
}
