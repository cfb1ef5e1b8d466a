import Base
import IPDirect

extension [Operation] {
  /// Gives each operation the flags that its suggested commands repeat: its own typed ones that
  /// decide the server, and those that hold from before a `--next`.
  mutating func noteRepeatedFlags() {
    var held: [SuggestedCommand.Flag] = []
    var heldCounts: [Int] = []
    for index in indices {
      for flag in self[index].flags where flag.isRepeated {
        if flag.has(.holdsAcrossNext), !flag.has(.firstHostOnly) {
          held.append(flag.repeated)
        } else {
          self[index].request.suggestedCommand.own.append(flag.repeated)
        }
      }
      heldCounts.append(held.count)
    }
    // The slices share one array, so thousands of operations cost no more than their flags.
    for index in indices { self[index].request.suggestedCommand.held = held[..<heldCounts[index]] }
  }
}

extension Flag {
  fileprivate var isRepeated: Bool {
    !isDefault && !has(.namesResolver) && (has(.decidesAddress) || has(.decidesTrust))
  }

  fileprivate var repeated: SuggestedCommand.Flag {
    let words = [spelling] + (option.placeholder == nil ? [] : [shownValue.string])
    return (option.name, words, has(.firstHostOnly))
  }

  private var shownValue: Bytes {
    if namesToken { return "pkcs11:***" }
    if has(.secretPassword) { return path == value ? value : path + ":***" }
    guard has(.secretLogin) else { return has(.secret) ? "***" : value }
    guard let (login, host) = value.cut(atLast: "@") else { return value }
    return (login.cut(at: "://").map { $0.before + "://" } ?? "") + "***@" + host
  }
}
