import CSystem

/// A pattern in PCRE2's syntax. It reads UTF-8 characters, and as in `grep`, `^` and `$` match at each
/// line and `.` matches no line end.
package final class RegularExpression {
  /// The search was given up, so it is not known whether the text has a match.
  package struct Abandoned: Error {
    package let reason: String
  }

  /// For the places to which a search may have to go back.
  private static let memoryLimit = 128 << 20
  /// The steps from one start in the text. It lets `.*` go back over the longest line several times.
  private static let stepLimit: UInt32 = 100_000_000

  /// What means one thing to `grep -E`, and another to PCRE2 without an error.
  private static let spellings: [(old: Bytes, advice: String)] = [
    ("\\<", "write \\b for the start of a word, or < for itself"),
    ("\\>", "write \\b for the end of a word, or > for itself"),
    ("\\`", "write \\A for the start of the body, or ` for itself"),
    ("\\'", "write \\z for the end of the body, or ' for itself"),
  ]

  private let code: OpaquePointer

  /// The failure's message says what is wrong with the pattern.
  package init(_ pattern: Bytes) throws(Failure) {
    try Self.checkSpellings(in: pattern)
    // The callouts let a search read the clock. PCRE2's limit on steps starts anew at each character.
    let options =
      PCRE2_UTF | PCRE2_MULTILINE | PCRE2_ALT_CIRCUMFLEX | PCRE2_NEVER_BACKSLASH_C
      | PCRE2_AUTO_CALLOUT
    var error: Int32 = 0
    var offset = 0
    guard let code = pcre2_compile_8(pattern.array, pattern.count, options, &error, &offset, nil)
    else { throw Failure(.usage, Self.message(for: error)) }
    self.code = code
  }

  deinit { pcre2_code_free_8(code) }

  /// The offset at which the first match in the UTF-8 text starts, if there is one.
  ///
  /// - Parameter deadline: On `Clock.now`.
  package func firstMatch(in text: Bytes, until deadline: Seconds) throws(Abandoned) -> Int? {
    // Where the system forbids compiled code, PCRE2 interprets the pattern.
    pcre2_jit_compile_8(code, UInt32(PCRE2_JIT_COMPLETE))
    let stack = pcre2_jit_stack_create_8(32 << 10, Self.memoryLimit, nil)
    defer { pcre2_jit_stack_free_8(stack) }
    let context = pcre2_match_context_create_8(nil)
    defer { pcre2_match_context_free_8(context) }
    let match = pcre2_match_data_create_8(1, nil)
    defer { pcre2_match_data_free_8(match) }
    guard context != nil, match != nil else { throw Abandoned(reason: "there is no memory") }
    pcre2_jit_stack_assign_8(context, nil, stack.map(UnsafeMutableRawPointer.init))
    pcre2_set_heap_limit_8(context, UInt32(Self.memoryLimit >> 10))
    pcre2_set_match_limit_8(context, Self.stepLimit)
    var timer = SearchTimer(deadline: deadline)
    let status = withUnsafeMutablePointer(to: &timer) { timer in
      pcre2_set_callout_8(
        context, { $1?.assumingMemoryBound(to: SearchTimer.self).pointee.step() ?? 0 }, timer)
      return pcre2_match_8(code, text.array, text.count, 0, 0, match, context)
    }
    switch status {
    case 0...: return pcre2_get_startchar_8(match)
    case PCRE2_ERROR_NOMATCH: return nil
    case PCRE2_ERROR_CALLOUT: throw Abandoned(reason: "its time ran out")
    case PCRE2_ERROR_MATCHLIMIT: throw Abandoned(reason: "it takes too many steps")
    case PCRE2_ERROR_JIT_STACKLIMIT, PCRE2_ERROR_HEAPLIMIT, PCRE2_ERROR_DEPTHLIMIT:
      throw Abandoned(reason: "it takes too much memory")
    default: throw Abandoned(reason: Self.message(for: status))
    }
  }

  private static func checkSpellings(in pattern: Bytes) throws(Failure) {
    var rest = pattern.array[...]
    while let first = rest.first {
      if let (old, advice) = spellings.first(where: { rest.starts(with: $0.old.array) }) {
        throw Failure(.usage, "\(old) does not mean what it does in grep; \(advice)")
      }
      if first == "{", isBrokenRepetition(rest) {
        throw Failure(
          .usage, "a repetition is broken; write {2}, {2,} or {0,2}, or \\{ for a brace itself")
      }
      // A brace may belong to the escape, as in \x{4e2d}.
      let takesArgument = ["\\x{", "\\o{", "\\g{"].contains { rest.starts(with: $0.utf8) }
      rest = rest.dropFirst(first != "\\" ? 1 : takesArgument ? 3 : 2)
    }
  }

  /// PCRE2 would search for `{2` or `{1, 3}` as it stands, and never find it.
  private static func isBrokenRepetition(_ rest: ArraySlice<UInt8>) -> Bool {
    let inside = Bytes(rest.dropFirst().prefix { $0.isDigit || $0 == "," || $0 == " " })
    guard !inside.trimmed.isEmpty else { return false }
    let isClosed = rest.dropFirst(1 + inside.count).first == UInt8(ascii: "}")
    return !isClosed || inside.includes(" ") || inside.hasPrefix(",")
      || inside.fields(",").count > 2
  }

  private static func message(for error: Int32) -> String {
    var text = [UInt8](repeating: 0, count: 256)
    let length = pcre2_get_error_message_8(error, &text, text.count)
    return Bytes(text.prefix(max(0, Int(length)))).string
  }
}

/// Ends a search at its deadline, or at Ctrl-C.
private struct SearchTimer {
  let deadline: Seconds
  var steps = 0

  /// Returns what PCRE2 is to do. Reading the clock costs more than a step, so most steps do not.
  mutating func step() -> Int32 {
    steps += 1
    let isOver = steps.isMultiple(of: 32) && (Clock.now > deadline || Signals.wasInterrupted)
    return isOver ? PCRE2_ERROR_CALLOUT : 0
  }
}
