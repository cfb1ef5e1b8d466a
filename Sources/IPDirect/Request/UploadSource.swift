import Base
import Curl

/// A request body that is read while it is sent.
package final class UploadSource {
  let file: File
  /// `nil` if the size is unknown until the data ends.
  package let size: Int?
  /// Lets the transfer go on while there is nothing to read, as `-T .` does.
  let pausesWhenEmpty: Bool
  private let isRegular: Bool
  private let start: Int?
  private var wasRead = false

  package init(_ file: File, announcesSize: Bool = true, pausesWhenEmpty: Bool = false) {
    let status = file.status
    self.file = file
    self.pausesWhenEmpty = pausesWhenEmpty
    isRegular = status?.isRegular == true
    start = isRegular ? file.position : nil
    size = announcesSize && isRegular ? status?.size : nil
  }

  /// Whether opening it again gives the same bytes, with a read position of their own.
  package var isNamedFile: Bool { isRegular && file !== File.standardInput }

  /// Waits for a pipe until `deadline` at most.
  func read(into buffer: UnsafeMutableRawBufferPointer, deadline: Seconds?) throws(Failure)
    -> UploadStep
  {
    while !isRegular, !File.isReadable(file.descriptor, within: pausesWhenEmpty ? 0 : 0.05) {
      if pausesWhenEmpty { return .pause }
      if Signals.wasInterrupted { throw .interruption }
      if let deadline, Clock.now >= deadline {
        throw Failure(.timedOut, "Operation timed out while waiting for data to upload")
      }
    }
    wasRead = true
    do {
      return .bytes(try file.read(into: buffer))
    } catch {
      throw Failure(.readError, "Cannot read the data to upload: \(error)")
    }
  }

  /// False for a pipe that has been read from.
  package func rewind(to offset: Int = 0) -> Bool {
    guard let start else { return !wasRead && offset == 0 }
    let (position, overflows) = start.addingReportingOverflow(offset)
    return !overflows && file.seek(to: position)
  }
}
