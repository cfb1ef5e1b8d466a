import Base

/// Which flags of an operation come from a default config file alone, and so may give way.
struct FlagOrigins {
  private enum Origin {
    case file(Bytes, order: Int)
    case typed
  }

  private var origins: [String: Origin] = [:]
  private var count = 0
  /// The flags that were given anywhere but in a default file, and not as their opposites.
  private var typed: [StaticString] = []

  var typedFlags: [String] { typed.map(\.description).uniqued }

  mutating func record(_ flag: String, fromDefaultFile path: Bytes) {
    count += 1
    origins[flag] = .file(path, order: count)
  }

  /// The default files are read first, so without any no origin has to be recorded.
  mutating func recordTyped(_ flag: StaticString, isOn: Bool) {
    if isOn { typed.append(flag) }
    if count > 0 { origins[flag.description] = .typed }
  }

  /// The last of these flags that a default file has given. `nil` if any of them was typed.
  func file(of flags: [String]) -> (flag: String, path: Bytes, order: Int)? {
    var last: (flag: String, path: Bytes, order: Int)?
    for flag in flags {
      switch origins[flag] {
      case .typed: return nil
      case .file(let path, let order) where order > last?.order ?? 0: last = (flag, path, order)
      case .file, nil: break
      }
    }
    return last
  }
}
