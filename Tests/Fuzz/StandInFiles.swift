import Base
import Glibc

/// Keeps the parsers from the real file system, whatever paths the fuzzer makes up: this program
/// has its own `open`, which gives them a file in memory.
enum StandInFiles {
  /// Enough to reach the limit on config includes, and few enough to stay quick.
  private static let openLimit = 20

  nonisolated(unsafe) private static var current: (file: File, opens: Int)?

  static func prepare() throws {
    require(freopen("/dev/null", "r", fdopen(0, "r")) != nil, "standard input is empty")
    let found = try serving("stand-in") { try TextFile.bytes("/no/such/file", purpose: "file") }
    require(found == "stand-in", "the product's files are opened through our open()")
  }

  static func serving<Value>(_ contents: Bytes, _ body: () throws -> Value) throws -> Value {
    let outer = current
    current = (try File(holding: contents), 0)
    defer { current = outer }
    return try body()
  }

  fileprivate static func open(_ path: UnsafePointer<CChar>, flags: Int32, mode: mode_t) -> Int32 {
    guard let (file, opens) = current else { return openat(AT_FDCWD, path, flags, mode) }
    require(flags & O_ACCMODE == O_RDONLY, "parsing writes no file")
    guard opens < openLimit else {
      errno = ENOENT
      return -1
    }
    current = (file, opens + 1)
    return file.reopeningPath.withCString { openat(AT_FDCWD, $0, O_RDONLY) }
  }
}

@_cdecl("open")
package func standInOpen(_ path: UnsafePointer<CChar>, _ flags: Int32, _ mode: mode_t) -> Int32 {
  StandInFiles.open(path, flags: flags, mode: mode)
}
