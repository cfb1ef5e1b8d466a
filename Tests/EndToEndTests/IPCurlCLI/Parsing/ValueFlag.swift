import Base

@testable import IPCurlCLI

/// Flags from the option table, so that a new one is tried without being listed here.
enum ValueFlag {
  static let all = OptionTable.all.filter { $0.placeholder != nil }.map { "--\($0.name)" }

  /// Those that take a number and refuse a word.
  static let numeric = OptionTable.all.filter { option in
    guard case .value(_, let act) = option.action else { return false }
    var settings = Settings()
    return (try? act(&settings, "10")) != nil && (try? act(&settings, "ten")) == nil
  }.map { "--\($0.name)" }
}
