import Base

/// A `-w` template.
struct WriteOut {
  enum Piece: Equatable {
    case text(Bytes)
    case variable(String)
    case header(Bytes)
    /// `%output{FILE}`, or `%output{>>FILE}` to append.
    case output(Bytes)
  }

  private(set) var pieces: [Piece] = []

  init(_ template: Bytes) {
    var text = Bytes()
    var index = 0
    while let byte = template.at(index) {
      if byte == "%", let (piece, end) = Self.reference(in: template, at: index + 1) {
        pieces += [.text(text), piece]
        text = Bytes()
        index = end + 1
        continue
      }
      let pair = template.slice(index..<min(index + 2, template.count))
      switch pair {
      case "%%": text += "%"
      case "\\n": text += "\n"
      case "\\r": text += "\r"
      case "\\t": text += "\t"
      case _ where byte == "%" || byte == "\\": text += pair
      default:
        text.append(byte)
        index -= 1
      }
      index += 2
    }
    pieces.append(.text(text))
  }

  private static func reference(in template: Bytes, at start: Int) -> (Piece, end: Int)? {
    for opening: Bytes in ["{", "header{", "output{"]
    where template.array.dropFirst(start).starts(with: opening.array) {
      let first = start + opening.count
      // Names are short, and a file's is no longer than a path.
      guard let close = template.array[first...].prefix(4096).firstIndex(where: { $0 == "}" })
      else { return nil }
      let name = template.slice(first..<close)
      return (
        opening == "{"
          ? .variable(name.lowercased.string)
          : opening == "header{" ? .header(name) : .output(name), close
      )
    }
    return nil
  }

  /// libcurl collects certificates only when asked beforehand.
  var showsCertificates: Bool {
    pieces.contains {
      $0 == .variable("certs") || $0 == .variable("num_certs") || $0 == .variable("json")
    }
  }

  func write(_ variables: WriteOutVariables, console: Console) throws(Failure) {
    var destination: File? = .standardOutput
    var pending = Bytes()
    func flush(switchingTo next: File?) throws(Failure) {
      defer {
        pending = Bytes()
        destination = next
      }
      guard !pending.isEmpty else { return }
      guard let destination else { return console.write(pending) }
      do {
        try destination.write(pending)
      } catch {
        throw Failure(.writeError, "Failure writing the output of -w: \(error)")
      }
    }
    func shown(_ value: Bytes) -> Bytes {
      (destination ?? console.file).isTerminal ? Bytes(value.string.printable) : value
    }
    for piece in pieces {
      switch piece {
      case .text(let text): pending += text
      case .header(let name): pending += shown(variables.headers.values(name).first ?? "")
      case .output(let name):
        let appended = name.removingPrefix(">>")
        guard let file = try? File(appended ?? name, appended == nil ? .truncate : .append) else {
          console.warn("-w cannot open '\(appended ?? name)'")
          continue
        }
        try flush(switchingTo: file)
      case .variable("stdout"): try flush(switchingTo: .standardOutput)
      case .variable("stderr"): try flush(switchingTo: nil)
      case .variable("onerror"):
        if variables.record.failure == nil { return try flush(switchingTo: nil) }
      case .variable("json"): pending += Bytes(variables.json.text)
      case .variable("header_json"): pending += variables.headerJSON
      case .variable(let name):
        switch variables.value(of: name) {
        case .text(let text)?: pending += name == "certs" ? text ?? "" : shown(text ?? "")
        case let value?: pending += value.plain
        case nil: console.write("ipcurl: unknown --write-out variable: '\(name.printable)'\n")
        }
      }
    }
    try flush(switchingTo: nil)
  }
}
