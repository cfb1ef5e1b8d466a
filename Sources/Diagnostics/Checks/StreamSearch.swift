import Base

/// Looks for a text in a stream, of which it holds only as much as the text is long.
struct StreamSearch {
  let text: Bytes
  private(set) var isFound = false
  private(set) var tail = Bytes()

  mutating func scan(_ buffer: UnsafeRawBufferPointer) {
    guard !isFound else { return }
    tail.array += buffer
    isFound = tail.includes(text)
    tail = Bytes(tail.array.suffix(text.count))
  }
}
