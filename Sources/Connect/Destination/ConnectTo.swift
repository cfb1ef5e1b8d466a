import Base
import Curl

/// A `--connect-to HOST:PORT:TO-HOST:TO-PORT` rule. An empty field means any, or unchanged.
package struct ConnectTo {
  private let host: Bytes
  private let port: Int?
  private let newHost: Bytes
  private let newPort: Int?

  package init(_ text: Bytes) throws(Failure) {
    var rest = text
    let syntaxError = Failure(
      .optionSyntax, "'\(text)' is not HOST:PORT:HOST:PORT")
    func port(_ field: Bytes) throws(Failure) -> Int? {
      guard !field.isEmpty else { return nil }
      guard let number = field.wholeNumber, number <= 65535 else { throw syntaxError }
      return number
    }
    guard let host = rest.takeHostField(), let portField = rest.takeHostField() else {
      throw syntaxError
    }
    let newHost = rest.takeHostField()
    self.host = try host.comparableHost()
    self.port = try port(portField)
    self.newHost = try Hostname.punycode(newHost ?? rest)
    newPort = newHost == nil ? nil : try port(rest)
  }

  /// Where to connect for that URL, if the rule applies to it and changes anything.
  package func target(for url: URL) -> (host: Bytes, port: Int)? {
    guard host.isEmpty || host == (try? url.host.comparableHost()), port ?? url.port == url.port,
      !newHost.isEmpty || newPort != nil
    else { return nil }
    return (newHost.isEmpty ? url.host : newHost, newPort ?? url.port)
  }
}
