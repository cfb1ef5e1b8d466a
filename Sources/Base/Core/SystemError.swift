import Glibc

/// An `errno` value.
package struct SystemError: Error, Equatable, CustomStringConvertible {
  let number: Int32

  static var last: SystemError { SystemError(number: errno) }
  package static let missing = SystemError(number: ENOENT)
  package static let exists = SystemError(number: EEXIST)
  package static let isDirectory = SystemError(number: EISDIR)
  package static let refused = SystemError(number: ECONNREFUSED)
  package static let reset = SystemError(number: ECONNRESET)
  package static let noMemory = SystemError(number: ENOMEM)
  package static let tooLarge = SystemError(number: EFBIG)
  package static let brokenPipe = SystemError(number: EPIPE)
  package static let wouldBlock = SystemError(number: EAGAIN)
  package static let addressNotAvailable = SystemError(number: EADDRNOTAVAIL)
  package static let denied = SystemError(number: EACCES)
  static let notPermitted = SystemError(number: EPERM)
  static let busy = SystemError(number: EBUSY)
  static let interrupted = SystemError(number: EINTR)

  package init(number: Int32) { self.number = number }

  package var description: String { String(cString: strerror(number)) }

  /// For a failure to connect: this machine has no route to the address, or lacks its family.
  package var meansNoRoute: Bool {
    [ENETUNREACH, EHOSTUNREACH, EADDRNOTAVAIL, EAFNOSUPPORT].contains(number)
  }

  /// For a failure to create a file: its directory may not be written.
  package var meansReadOnly: Bool { [EACCES, EPERM, EROFS].contains(number) }

  /// Repeats a call that a signal interrupted, unless that signal asks us to stop.
  static func retrying<Result: BinaryInteger>(_ call: () -> Result) throws(SystemError) -> Result {
    while true {
      let result = call()
      if result >= 0 { return result }
      if errno != EINTR || Signals.wasInterrupted { throw .last }
    }
  }

  /// Like `retrying`, but returns `nil` if the call would block.
  static func unlessBlocking<Result: BinaryInteger>(_ call: () -> Result) throws(SystemError)
    -> Result?
  {
    do {
      return try retrying(call)
    } catch {
      guard error == .wouldBlock else { throw error }
      return nil
    }
  }
}
