import Glibc

/// Swift ends the process when an array cannot grow. So whoever is about to hold much data asks first.
package enum Memory {
  /// Less than this is not worth asking about.
  private static let large = 1 << 20

  /// Whether that many more bytes could be had now. The pages are not touched.
  package static func hasRoom(for count: Int) -> Bool {
    guard count >= large else { return true }
    let start = mmap(nil, count, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
    return start != MAP_FAILED && munmap(start, count) == 0
  }
}
