import Glibc

package enum Pipe {
  static func open() throws(SystemError) -> (reading: File, writing: File) {
    var ends: [Int32] = [0, 0]
    _ = try SystemError.retrying { pipe(&ends) }
    return (File(descriptor: ends[0]), File(descriptor: ends[1]))
  }

  /// What `write` puts into the path that it is given. Nothing touches a disk.
  package static func capture(_ write: (Bytes) -> Void) throws(SystemError) -> Bytes {
    var ends: (reading: File, writing: File)? = try open()
    nonisolated(unsafe) var contents = Bytes()
    let reader = try Thread.start { [reading = ends?.reading] in
      contents = (try? reading?.readAll(limit: .max)) ?? ""
    }
    if let path = ends?.writing.reopeningPath { write(path) }
    ends = nil
    pthread_join(reader, nil)
    return contents
  }
}
