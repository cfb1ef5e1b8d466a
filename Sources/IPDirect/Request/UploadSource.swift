import Base
import Curl

/// A request body that is read while it is sent.
package final class UploadSource {
  /// A writer that keeps up has more within this time, which saves a pause.
  private static let shortWait: Seconds = 0.001

  let file: File
  /// `nil` if the size is unknown until the data ends.
  package let size: Int?
  private let isRegular: Bool
  private let start: Int?
  private var wasRead = false
  /// The next byte to read, if other sources read the same open file.
  private var ownPosition: Int?

  package init(_ file: File, announcesSize: Bool = true) {
    let status = file.status
    self.file = file
    isRegular = status?.isRegular == true
    start = isRegular ? file.position : nil
    size = announcesSize && isRegular ? status?.size : nil
  }

  /// For a regular file that several transfers send at once, each from its start.
  package init(sharing file: File) {
    self.file = file
    isRegular = true
    start = 0
    size = file.status?.size
    ownPosition = 0
  }

  /// Whether opening it again gives the same bytes, with a read position of their own.
  package var isNamedFile: Bool { isRegular && file !== File.standardInput }

  /// Asks for a pause while a pipe has nothing to read.
  func read(into buffer: UnsafeMutableRawBufferPointer) throws(Failure) -> UploadStep {
    guard isRegular || File.isReadable(file.descriptor, within: Self.shortWait) else {
      return .pause
    }
    wasRead = true
    do {
      guard let position = ownPosition else { return .bytes(try file.read(into: buffer)) }
      let count = try file.read(into: buffer, at: position)
      ownPosition = position + count
      return .bytes(count)
    } catch {
      throw Failure(.readError, "Cannot read the data to upload: \(error)")
    }
  }

  /// False for a pipe that has been read from.
  package func rewind(to offset: Int = 0) -> Bool {
    guard let start else { return !wasRead && offset == 0 }
    let (position, overflows) = start.addingReportingOverflow(offset)
    guard !overflows else { return false }
    guard ownPosition != nil else { return file.seek(to: position) }
    ownPosition = position
    return true
  }
}
