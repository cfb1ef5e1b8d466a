import Base

/// Splits words into flags, in curl's spellings. It carries out none of them.
struct FlagScanner {
  indirect enum Item {
    /// `expands` is set by `--expand-`.
    case flag(Flag, expands: Bool)
    case url(Bytes)
    /// `--exec`, with all the words after it.
    case command(Flag, words: [Bytes])
  }

  private(set) var items: [Item] = []
  /// What is wrong with the word after the last item.
  private(set) var failure: Failure?
  /// The positions of the words that hold a secret.
  private(set) var secretPositions: [Int] = []
  private let words: [Bytes]
  private var position = 0

  /// For a command line.
  init(_ words: [Bytes]) {
    self.words = words
    var takesFlags = true
    while position < words.count, failure == nil {
      let word = words[position]
      if takesFlags, word == "--" {
        takesFlags = false
      } else if takesFlags, ["-", "\u{2013}", "\u{2014}"].contains(where: word.hasPrefix) {
        scanFlag()
      } else {
        items.append(.url(word))
      }
      position += 1
    }
  }

  /// For a line of a config file.
  init(_ entry: ConfigFile.Entry) {
    words = [entry.flag] + (entry.value.map { [$0] } ?? [])
    scanFlag()
    guard failure == nil, nextWord != nil else { return }
    failure = Failure(.usage, "option \(entry.flag): takes no value")
  }

  /// The option that `--name` or `--expand-name` means.
  static func option(named name: Bytes) throws(Failure) -> (option: Option, isOn: Bool) {
    try OptionTable.option(long: name.removingPrefix("expand-") ?? name)
  }

  private var nextWord: Bytes? { position + 1 < words.count ? words[position + 1] : nil }

  private mutating func scanFlag() {
    let word = words[position]
    do throws(Failure) {
      guard word.hasPrefix("-") else {
        throw Failure(
          .usage,
          "option \(word.upTo("=").taking(40)): starts with a typographic dash; type - or --")
      }
      try word.hasPrefix("--") ? scan(long: word.dropping(2)) : scan(letters: word)
    } catch {
      failure = error
    }
  }

  private mutating func scan(long word: Bytes) throws(Failure) {
    let name = word.upTo("=")
    let attached = word.cut(at: "=")?.after
    let expands = name.hasPrefix("expand-")
    let (option, isOn) = try Self.option(named: name)
    guard option.placeholder != nil || option.isUnsupported || (attached == nil && !expands) else {
      throw Failure(.usage, "option --\(name): takes no value")
    }
    let flag = Flag(option: option, spelling: "--\(name.dropping(expands ? 7 : 0))", isOn: isOn)
    guard case .command = option.action, !expands else {
      return try add(flag, attached: attached, expands: expands)
    }
    // Some people put `--` before a command.
    let rest = words.dropFirst(position + (attached == nil && nextWord == "--" ? 2 : 1))
    items.append(.command(flag, words: (attached.map { [$0] } ?? []) + rest))
    position = words.count
  }

  /// `-fsSLo file` and `-XPOST`.
  private mutating func scan(letters: Bytes) throws(Failure) {
    var counts: [UInt8: Int] = [:]
    for index in 1..<max(2, letters.count) {
      let spelling = "-\(letters.dropping(index).taking(1))"
      guard let letter = letters.at(index), let option = OptionTable.option(short: letter) else {
        throw Failure(.usage, "option \(spelling): is unknown; see 'ipcurl --help all'")
      }
      counts[letter, default: 0] += 1
      let flag = Flag(option: option, spelling: spelling, repeats: counts[letter] ?? 1)
      guard option.placeholder == nil else {
        let isLast = index == letters.count - 1
        return try add(flag, attached: isLast ? nil : letters.dropping(index + 1), expands: false)
      }
      try add(flag, attached: nil, expands: false)
    }
  }

  private mutating func add(_ given: Flag, attached: Bytes?, expands: Bool) throws(Failure) {
    var flag = given
    flag.nextWord = nextWord
    if let placeholder = flag.option.placeholder {
      guard let value = attached ?? nextWord else {
        throw Failure(.usage, "option \(flag.spelling): needs a value: <\(placeholder.name)>")
      }
      flag.value = value
      if attached == nil { position += 1 }
      if flag.has(.secret) { secretPositions.append(position) }
    }
    items.append(.flag(flag, expands: expands))
  }
}
