import Base

/// Bytes at a fixed address, so that every attempt at a request can lend libcurl the same copy.
package final class BodyBuffer {
  let start: UnsafeMutableRawPointer
  package let count: Int

  package init(_ bytes: Bytes) {
    count = bytes.count
    start = .allocate(byteCount: count + 1, alignment: 1)
    start.copyMemory(from: bytes.array, byteCount: count)
    // libcurl's request signing takes the body for a C string.
    start.storeBytes(of: 0, toByteOffset: count, as: UInt8.self)
  }

  deinit { start.deallocate() }
}
