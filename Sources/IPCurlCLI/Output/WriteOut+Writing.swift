import Base

extension WriteOut {
  func write(_ variables: WriteOutVariables, with writer: QueuedWriter, console: Console)
    throws(Failure)
  {
    var destination: File? = .standardOutput
    var pending = Bytes()
    func flush(switchingTo next: File?) throws(Failure) {
      defer {
        pending = Bytes()
        destination = next
      }
      guard !pending.isEmpty else { return }
      guard let destination else { return console.write(pending) }
      try writer.write(pending, to: destination, subject: "Failure writing the output of -w")
    }
    func shown(_ value: Bytes) -> Bytes {
      (destination ?? console.file).isTerminal ? Bytes(value.string.printable) : value
    }
    for piece in pieces {
      switch piece {
      case .text(let text): pending += text
      case .header(let name): pending += shown(variables.headers.values(name).first ?? "")
      case .allHeaders(let name, let separator):
        let headers = variables.record.hops.flatMap { $0.response?.headers ?? [] }
        pending += headers.values(name).map(shown).joined(by: separator)
      case .time(let format): pending += Self.time(Clock.wall, as: format)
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
        case nil:
          console.write(
            "\(console.program.rawValue): unknown --write-out variable: '\(name.printable)'\n")
        }
      }
    }
    try flush(switchingTo: nil)
  }

  /// `strftime` in UTC. It has no `%f`, and would take `%s` and `%Z` from the local time zone.
  private static func time(_ time: Seconds, as format: Bytes) -> Bytes {
    let microseconds = String(Int(time.truncatingRemainder(dividingBy: 1) * 1e6))
    let own: [Bytes: Bytes] = [
      "%f": Bytes(microseconds.padded(left: 6, with: "0")), "%s": "\(Int(time))", "%Z": "UTC",
    ]
    var pattern = Bytes()
    var index = 0
    while index < format.count {
      let item = format.slice(index..<min(index + (format[index] == "%" ? 2 : 1), format.count))
      pattern += own[item] ?? item
      index += item.count
    }
    return Bytes(Clock.format(Int(time), as: pattern.string))
  }
}
