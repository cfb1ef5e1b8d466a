/// Bytes that are held back and read once, in order. A few stay in memory, and more go to a
/// temporary file without a name.
package final class HeldBytes {
  package static let usualDirectory: Bytes = "/tmp"
  private static let memoryLimit = 1 << 20

  /// Where the temporary file is made.
  package let directory: Bytes
  private var memory = Bytes()
  private var file: File?
  private var isBeingRead = false

  package init(in directory: Bytes) { self.directory = directory }

  package func append(_ buffer: UnsafeRawBufferPointer) throws(SystemError) {
    guard file != nil || memory.count + buffer.count > Self.memoryLimit else {
      memory.array += buffer
      return
    }
    if file == nil { file = try makeFile() }
    try file?.write(buffer)
  }

  private func makeFile() throws(SystemError) -> File {
    // An image that holds nothing but the static build has no /tmp.
    guard directory != Self.usualDirectory || FileSystem.status(of: directory) != nil else {
      return try File(holding: "")
    }
    let path = FileSystem.temporaryName(beside: directory + "/")
    let file = try File(path, .createNew, permissions: 0o600)
    FileSystem.remove(path)
    return file
  }

  /// The next piece, or `nil` after the last. Nothing may be appended once this has been called.
  package func takePiece() throws(SystemError) -> Bytes? {
    guard isBeingRead else {
      isBeingRead = true
      _ = file?.seek(to: 0)
      return memory
    }
    return try file?.readPiece()
  }
}
