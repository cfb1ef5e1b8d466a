import CSystem
import Glibc

/// A POSIX extended expression, compiled by the C library. It matches bytes, and as in `grep`, `^`
/// and `$` match at each line and `.` matches no line end.
package final class RegularExpression {
  private var compiled = regex_t()
  private var isCompiled = false

  /// The failure's message says what is wrong with the pattern.
  package init(_ pattern: Bytes) throws(Failure) {
    let shape = try PatternShape(pattern)
    try compile(pattern)
    guard shape.isUnbounded else { return }
    // The library starts again at every byte, which is quadratic if a match can be of any length.
    // Anchored at the start of the text, behind a run of any bytes, the pattern takes one pass.
    try compile("\\`([^\n]|\n)*(\(pattern))")
  }

  deinit { if isCompiled { regfree(&compiled) } }

  /// `nil` if the library ran out of memory.
  package func matches(_ text: Bytes) -> Bool? {
    var range = regmatch_t(rm_so: 0, rm_eo: regoff_t(clamping: text.count))
    let status = text.withCString { regexec(&compiled, $0, 0, &range, REG_STARTEND) }
    return status == 0 ? true : status == Int32(_REG_NOMATCH.rawValue) ? false : nil
  }

  private func compile(_ pattern: Bytes) throws(Failure) {
    if isCompiled { regfree(&compiled) }
    let status = pattern.withCString {
      regcomp(&compiled, $0, REG_EXTENDED | REG_NEWLINE | REG_NOSUB)
    }
    isCompiled = status == 0
    guard !isCompiled else { return }
    var message = [CChar](repeating: 0, count: 128)
    regerror(status, &compiled, &message, message.count)
    throw Failure(.usage, Bytes(cString: message).string)
  }
}
