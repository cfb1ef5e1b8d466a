import Base
import IPDirect

/// Where a `Download` puts its bytes. To throw ends the download with that failure.
package protocol DownloadOutput: AnyObject {
  /// What it writes a stream with. The download pauses while that asks for it.
  var writer: QueuedWriter? { get }
  /// The lines of the responses to the typed URL.
  func received(headerLine: Bytes) throws(Failure)
  /// Called at the start without a head, and then with that of the first response that has the file.
  /// Returns what an earlier run has left, at the call that settles the file's name.
  func open(namedBy head: ResponseHead?) throws(Failure) -> PartRecord?
  func write(_ buffer: UnsafeRawBufferPointer, at offset: Int) throws(Failure)
  func discardBytes() throws(Failure)
  /// Notes what has been written, for a later run.
  func save(_ record: PartRecord) throws(Failure)
}
