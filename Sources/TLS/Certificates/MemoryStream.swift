import Base
import COpenSSL

/// OpenSSL's `BIO` over memory.
enum MemoryStream {
  /// Returns the bytes that `write` writes to the stream.
  static func capture(_ write: (OpaquePointer?) -> Int32) -> Bytes {
    let stream = BIO_new(BIO_s_mem())
    defer { BIO_free(stream) }
    _ = write(stream)
    var contents = [UInt8](repeating: 0, count: BIO_ctrl_pending(stream))
    _ = BIO_read(stream, &contents, Int32(clamping: contents.count))
    return Bytes(contents)
  }

  /// Calls `read` on a stream of the bytes, and then clears OpenSSL's error queue, which libcurl
  /// reads too.
  static func reading<Result>(_ bytes: Bytes, _ read: (OpaquePointer?) -> Result) -> Result {
    bytes.withCString { start in
      let stream = BIO_new_mem_buf(start, Int32(clamping: bytes.count))
      defer {
        BIO_free(stream)
        ERR_clear_error()
      }
      return read(stream)
    }
  }
}
