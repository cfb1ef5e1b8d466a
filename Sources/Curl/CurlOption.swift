import Base
import CCurl

/// A libcurl option and its value, to be applied to any number of handles.
///
/// These are write-only: nothing looks one up to learn what the user meant. What ipcurl itself has
/// to know is a typed field, from which the option is made.
package struct CurlOption: Equatable, Sendable {
  package enum Value: Equatable, Sendable {
    case number(Int)
    /// `nil` restores libcurl's default.
    case text(Bytes?)
    /// The path of a file or directory that libcurl will read.
    case file(Bytes)
    case list([Bytes])
    case blob(Bytes)
  }

  package let id: CURLoption
  package let value: Value
  /// The flag to name if libcurl refuses the value.
  package var flag: String?
  /// It changes nothing about a connection, so warm calls that differ in it may share one.
  package var leavesConnection = false
  /// It changes neither who asks nor what comes back, so it is no part of the HTTP cache's key. An
  /// option that is set without any flag needs this, or the entries that users have stored are lost.
  package var leavesResponse = false

  package init(_ id: CURLoption, _ value: Value, flag: String? = nil) {
    self.id = id
    self.value = value
    self.flag = flag
  }

  package init(_ id: CURLoption, _ number: Int) { self.init(id, .number(number)) }
  package init(_ id: CURLoption, _ isOn: Bool) { self.init(id, .number(isOn ? 1 : 0)) }
  package init(_ id: CURLoption, _ text: Bytes?) { self.init(id, .text(text)) }
}

extension [CurlOption] {
  package var leavingConnection: [CurlOption] { setting(\.leavesConnection) }

  package var leavingResponse: [CurlOption] { setting(\.leavesResponse) }

  private func setting(_ property: WritableKeyPath<CurlOption, Bool>) -> [CurlOption] {
    var options = self
    for index in options.indices { options[index][keyPath: property] = true }
    return options
  }

  /// Replaces any earlier value of the same option.
  package mutating func put(_ option: CurlOption) {
    removeAll { $0.id == option.id }
    append(option)
  }

  /// Adds the option, unless the value is `nil`.
  package mutating func add(_ id: CURLoption, number: Int?) {
    if let number { append(CurlOption(id, number)) }
  }

  /// Adds the option, unless the value is `nil`.
  package mutating func add(_ id: CURLoption, isOn: Bool?) {
    if let isOn { append(CurlOption(id, isOn)) }
  }

  /// Adds the option, unless the value is `nil`. Empty text restores libcurl's default.
  package mutating func add(_ id: CURLoption, text: Bytes?) {
    if let text { append(CurlOption(id, text.isEmpty ? nil : text)) }
  }

  /// Adds the option, unless the path is `nil`. An empty path restores libcurl's default.
  package mutating func add(_ id: CURLoption, file path: Bytes?) {
    if let path { append(CurlOption(id, path.isEmpty ? .text(nil) : .file(path))) }
  }
}
