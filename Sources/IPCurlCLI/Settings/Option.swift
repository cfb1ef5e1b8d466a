import Base
import CCurl

/// One option, and all that is known of it. The parser, the rules of each mode, warm calls, the
/// suggested commands, the help and the completions all read these declarations, and none of them
/// keeps a list of names.
final class Option: Sendable {
  enum Action: Sendable {
    /// Takes no value, and has an opposite: `--x` and `--no-x`.
    case toggle(@Sendable (inout Settings, Bool) throws -> Void)
    /// Takes no value, and has no opposite.
    case trigger(@Sendable (inout Settings) throws -> Void)
    case value(Placeholder, @Sendable (inout Settings, Bytes) throws -> Void)
    /// Takes a value, or `marker` and the path of a text file. `purpose` names that file in errors.
    case valueOrFile(
      Placeholder, marker: StaticString = "@", purpose: StaticString,
      @Sendable (inout Settings, Argument) throws -> Void)
    /// A toggle that only sets one libcurl option.
    case curlToggle(CURLoption, Settings.Scope = .request)
    /// A value that only sets one libcurl option.
    case curlText(Placeholder, CURLoption, Settings.Scope = .request)
    /// A path that only sets one libcurl option.
    case curlFile(CURLoption, Settings.Scope)
    /// The parser carries these out itself, because they change how the rest is read.
    case config, variable, disable, command
    /// It is not supported, and the summary is the reason.
    case refused
    /// curl takes it and does nothing. The summary is the reason.
    case ignored(Placeholder?)
    /// It is for another protocol, so curl takes it and does nothing for HTTP. It is refused, but
    /// under the name `curl`, whose callers cannot be changed, it is ignored.
    case foreign(Placeholder?)
  }

  enum Argument {
    case text(Bytes)
    case file(path: Bytes, text: Bytes)
  }

  let long: StaticString
  let short: Unicode.Scalar?
  let summary: StaticString
  /// More for the manual and for `--help --FLAG`.
  let detail: StaticString?
  /// `inherit` completes these two while the table is built, and nothing changes them afterwards.
  /// The role is `nil` only for an option that is in no group.
  nonisolated(unsafe) private(set) var role: Role?
  nonisolated(unsafe) private(set) var traits: Traits
  /// Those of curl's `--help` that list it, besides its group's.
  let categories: [CurlCategory]
  let choice: Choice?
  /// For what its role does not cover. It returns `nil` to leave the verdict to the role.
  let rule: (@Sendable (Settings, Flag) -> Verdict?)?
  let action: Action

  init(
    _ long: StaticString, short: Unicode.Scalar? = nil, _ summary: StaticString,
    detail: StaticString? = nil, role: Role? = nil, traits: Traits = [],
    categories: [CurlCategory] = [], choice: Choice? = nil,
    rule: (@Sendable (Settings, Flag) -> Verdict?)? = nil, _ action: Action
  ) {
    self.long = long
    self.short = short
    self.summary = summary
    self.detail = detail
    self.role = role
    self.traits = traits
    self.categories = categories
    self.choice = choice
    self.rule = rule
    self.action = action
  }

  /// Takes on what its group says of all its options. A role of its own comes first.
  func inherit(role: Role, traits: Traits) {
    self.role = self.role ?? role
    self.traits.formUnion(traits)
  }

  var name: String { long.description }

  /// `nil` if the option takes no value.
  var placeholder: Placeholder? {
    switch action {
    case .value(let value, _), .valueOrFile(let value, _, _, _), .curlText(let value, _, _): value
    case .ignored(let value), .foreign(let value): value
    case .config, .curlFile: .file
    case .variable: .textOrFile("name=text|@file")
    case .command: "command"
    case .toggle, .trigger, .curlToggle, .disable, .refused: nil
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
