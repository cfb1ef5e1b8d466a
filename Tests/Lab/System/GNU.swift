import Foundation

/// Calls that Swift's Glibc module hides. Tests start processes from several threads, so every
/// descriptor must be close-on-exec from its first moment.
enum GNU {
  static let accept4 = load(
    "accept4",
    as: (@convention(c) @Sendable (Int32, UnsafeRawPointer?, UnsafeRawPointer?, Int32) -> Int32)
      .self)
  static let addChangeOfDirectory = load(
    "posix_spawn_file_actions_addchdir_np",
    as: (@convention(c) @Sendable (UnsafeMutableRawPointer, UnsafePointer<CChar>) -> Int32).self)
  static let addClosingFrom = load(
    "posix_spawn_file_actions_addclosefrom_np",
    as: (@convention(c) @Sendable (UnsafeMutableRawPointer, Int32) -> Int32).self)
  private static let pipe2 = load(
    "pipe2", as: (@convention(c) @Sendable (UnsafeMutablePointer<Int32>, Int32) -> Int32).self)

  static func pipe() throws -> (reading: Int32, writing: Int32) {
    var ends: [Int32] = [0, 0]
    guard pipe2(&ends, O_CLOEXEC) == 0 else { throw LabError.system("pipe") }
    return (ends[0], ends[1])
  }

  /// Mock servers live until the process ends, and their clients hang up at any moment.
  static let prepareProcess: Void = {
    signal(SIGPIPE, SIG_IGN)
    var limit = rlimit()
    getrlimit(Int32(RLIMIT_NOFILE.rawValue), &limit)
    limit.rlim_cur = min(limit.rlim_max, 65536)
    setrlimit(Int32(RLIMIT_NOFILE.rawValue), &limit)
  }()

  private static func load<Function>(_ name: String, as type: Function.Type) -> Function {
    unsafeBitCast(dlsym(nil, name), to: type)
  }
}
