import Base
import Curl

/// Turns `-F` arguments into the parts of a multipart body.
struct FormBuilder {
  private static let nestingLimit = 32

  private let warn: (String) -> Void
  /// The form, and each `(` that is still open.
  private var levels = [(group: FormPart(.parts([])), parts: [FormPart]())]
  private var standardInput: Bytes?

  static func parts(of fields: [(text: Bytes, isLiteral: Bool)], warn: @escaping (String) -> Void)
    throws(Failure) -> [FormPart]
  {
    var builder = FormBuilder(warn: warn)
    for field in fields { try builder.add(field.text, isLiteral: field.isLiteral) }
    while builder.levels.count > 1 { builder.closeGroup() }
    return builder.levels[0].parts
  }

  private mutating func add(_ text: Bytes, isLiteral: Bool) throws(Failure) {
    guard let (name, value) = text.cut(at: "=") else {
      throw Failure(.usage, "option -F: expected NAME=CONTENT")
    }
    var part: FormPart
    var rest = value.array.dropFirst()
    switch isLiteral ? nil : value.first.map(Unicode.Scalar.init) {
    case nil: part = FormPart(.data(value))
    case ")" where name.isEmpty && value.count == 1:
      guard levels.count > 1 else { throw Failure(.usage, "option -F: '=)' has no '=(' before it") }
      return closeGroup()
    case "(":
      guard levels.count < Self.nestingLimit else {
        throw Failure(.usage, "option -F: groups nest too deeply")
      }
      part = try described(.parts([]), by: FormField(reading: &rest, inList: false))
      part.name = name.isEmpty ? nil : name
      return levels.append((part, []))
    case "@":
      var files: [FormPart] = []
      repeat {
        let field = FormField(reading: &rest, inList: true)
        var file = try described(try content(ofFile: field.content), by: field)
        file.fileName = field.fileName ?? field.content.cut(atLast: "/")?.after ?? field.content
        files.append(file)
      } while rest.popFirst() != nil
      part = files.count == 1 ? files[0] : FormPart(.parts(files))
    case "<":
      let field = FormField(reading: &rest, inList: false)
      part = try described(try content(ofFile: field.content), by: field)
      part.fileName = nil
    default:
      rest = value.array[...]
      let field = FormField(reading: &rest, inList: false)
      part = try described(.data(field.content), by: field)
    }
    part.name = name.isEmpty ? nil : name
    levels[levels.count - 1].parts.append(part)
  }

  private mutating func closeGroup() {
    var (group, parts) = levels.removeLast()
    group.content = .parts(parts)
    levels[levels.count - 1].parts.append(group)
  }

  /// A pipe is read whole, so that it has a size and survives a redirect.
  private mutating func content(ofFile path: Bytes) throws(Failure) -> FormPart.Content {
    if path == "-", let standardInput { return .data(standardInput) }
    if path != "-", FileSystem.status(of: path)?.isRegular == true, (try? File(path, .read)) != nil
    {
      return .file(path)
    }
    let data = try TextFile.bytes(
      path, purpose: "form file", limit: BodyBuilder.memoryLimit,
      adviceIfTooLarge: BodyBuilder.streamingAdvice)
    if path == "-" { standardInput = data }
    return .data(data)
  }

  private func described(_ content: FormPart.Content, by field: FormField) throws(Failure)
    -> FormPart
  {
    for unknown in field.unknownParameters {
      warn("-F: '\(unknown)' after ';' was dropped; quote a value that holds a ';'")
    }
    var part = FormPart(content)
    part.type = try field.type?.oneLine()
    part.fileName = field.fileName
    part.encoder = field.encoder
    part.headers = try field.headers.map { header throws(Failure) in try header.oneLine() }
    for path in field.headerFiles {
      let text = try TextFile.read(path, purpose: "header file")
      part.headers += try HeaderFile.lines(in: text, at: path, unfolds: true, warn: warn)
    }
    return part
  }
}
