import Base

/// A resolver spec, `head[,field=value...]`, whose fields its service is known to take.
///
/// Errors name fields and never show values, because a secret may be in the wrong field.
struct Spec {
  typealias Field = (name: String, value: Bytes)

  let service: Service
  /// The service's name or the URL, as typed.
  let head: Bytes
  /// With `env:` and `file:` secrets replaced by their values.
  private(set) var fields: [Field] = []
  /// The `env:` and `file:` values as they were typed, by field. They hold no secret themselves.
  private(set) var references: [String: Bytes] = [:]
  private let environment: Environment

  init(service: Service, head: Bytes, environment: Environment) {
    self.service = service
    self.head = head
    self.environment = environment
  }

  /// `services` are those that the spec may start with.
  init(_ text: Bytes, services: [Service], environment: Environment) throws(Failure) {
    let parts = text.fields(",").map(\.trimmed)
    self.init(
      service: try Self.service(for: parts[0], among: services), head: parts[0],
      environment: environment)
    for (position, part) in parts.enumerated().dropFirst() {
      fields.append(try field(part, position: position, services: services))
    }
    for index in fields.indices where service.secrets.contains(fields[index].name) {
      let typed = fields[index]
      fields[index].value = try secret(typed)
      if fields[index].value != typed.value { references[typed.name] = typed.value }
    }
  }

  subscript(name: String) -> Bytes? { fields.first { $0.name == name }?.value }

  func required(_ name: String) throws(Failure) -> Bytes {
    guard let value = self[name] else { throw usageError("\(name)= is missing") }
    return value
  }

  /// What the field's value stands for; `nil` if the field is absent.
  func choice<Value>(_ name: String, among choices: [(String, Value)]) throws(Failure) -> Value? {
    guard let value = self[name] else { return nil }
    guard let choice = choices.first(where: { value.equalsIgnoringCase(Bytes($0.0)) }) else {
      throw usageError("\(name)= must be one of \(choices.map(\.0).joined(separator: ", "))")
    }
    return choice.1
  }

  /// Refuses any of these fields, which would have no effect.
  func refuse(_ names: [String], because reason: String) throws(Failure) {
    if let name = names.first(where: { self[$0] != nil }) {
      throw usageError("\(name)= does not apply, as \(reason)")
    }
  }

  func usageError(_ cause: String) -> Failure {
    Failure(.usage, "Bad \(service.name) resolver: \(cause)")
  }

  /// Expands `~/`, which a shell does not expand in the middle of a word.
  func expandingHome(_ path: Bytes) -> Bytes {
    guard let rest = path.removingPrefix("~/"), let home = environment["HOME"] else { return path }
    return "\(home)/\(rest)"
  }

  private static func service(for head: Bytes, among services: [Service]) throws(Failure) -> Service
  {
    let name = (head.cut(at: "://").map { $0.before + "://" } ?? head).lowercased.string
    if let service = services.first(where: { $0.name == name }) { return service }
    guard name != "http://" else {
      throw Failure(.usage, "Bad resolver: DNS over HTTPS needs an https:// URL, not http://")
    }
    if let address = IPAddress(head) {
      throw Failure(
        .usage, "Unknown resolver '\(address)': for plain DNS, write udp://\(address.bracketed)")
    }
    let shown = isWord(Bytes(name).upTo("://")) ? " '\(name)'" : ""
    let known = services.map(\.name).joined(separator: ", ")
    throw Failure(.usage, "Unknown resolver\(shown): a spec starts with one of \(known)")
  }

  /// Whether the text looks like a mistyped name. Other text may be a secret, and is not shown.
  private static func isWord(_ text: Bytes) -> Bool {
    (1...15).contains(text.count) && text.allSatisfy { $0.isLetter || $0 == "-" || $0 == "_" }
  }

  private func field(_ text: Bytes, position: Int, services: [Service]) throws(Failure) -> Field {
    guard let (spelling, rest) = text.cut(at: "="), Self.isWord(spelling.trimmed) else {
      let isService = services.contains { Bytes($0.name) == text.trimmed }
      let advice = isService ? "for a chain, repeat --resolver" : "a value cannot hold a comma"
      throw usageError("field \(position) is not NAME=VALUE (\(advice))")
    }
    let name = spelling.trimmed.lowercased.string
    let value = rest.trimmed
    let known = service.secrets + service.fields
    guard known.contains(name) else {
      // Base64 ends in `=`, so a "name" without a value may be a secret.
      let shown = value.allSatisfy { $0 == "=" } ? "\(position)" : "\(name)="
      let takes = known.isEmpty ? "none" : known.joined(separator: ", ")
      throw usageError("unknown field \(shown) (it takes \(takes))")
    }
    guard name == "address" || self[name] == nil else {
      throw usageError("\(name)= is given twice")
    }
    guard !value.isEmpty else { throw usageError("\(name)= is empty") }
    return (name, value)
  }

  private func secret(_ field: Field) throws(Failure) -> Bytes {
    let text: Bytes
    let source: String
    if let variable = field.value.removingPrefix("env:") {
      source = "the variable '\(variable.string.printable)'"
      guard let value = environment.value(variable.string) else {
        throw usageError("\(field.name)= names \(source), which is not set")
      }
      text = value.trimmed
    } else if let path = field.value.removingPrefix("file:") {
      source = "the file '\(path.string.printable)'"
      text = try TextFile.read(expandingHome(path), purpose: "\(field.name) file", code: .usage)
        .trimmed
    } else {
      return field.value
    }
    guard !text.isEmpty, !text.includes("\n") else {
      let fault = text.isEmpty ? "is empty" : "has more than one line"
      throw usageError("\(field.name)= names \(source), which \(fault)")
    }
    return text
  }
}
