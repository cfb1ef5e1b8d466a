import Base

/// A request body at a fixed address, so that every attempt can point libcurl at the same copy.
package final class BodyBuffer {
  let start: UnsafeMutableRawPointer
  package let count: Int

  package init(_ bytes: Bytes) {
    count = bytes.count
    start = .allocate(byteCount: count + 1, alignment: 1)
    start.copyMemory(from: bytes.array, byteCount: count)
    // libcurl's request signing reads the body as a C string.
    start.storeBytes(of: 0, toByteOffset: count, as: UInt8.self)
  }

  deinit { start.deallocate() }
}
