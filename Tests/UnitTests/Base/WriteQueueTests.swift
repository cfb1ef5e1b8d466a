import Glibc
import Testing

@testable import Base

/// The short pieces that are gathered during a turn of the loop.
struct WriteQueueTests {
  private let queues = WriteQueues()
  private let reading: File
  private let writing: File

  /// The first 4 KiB of an output are never gathered, so they have been written and read.
  init() throws {
    var ends: [Int32] = [0, 0]
    try #require(socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue), 0, &ends) == 0)
    reading = File(descriptor: ends[0])
    writing = File(descriptor: ends[1])
    queues.isGathering = true
    try QueuedWriter(in: queues).write(Bytes([UInt8](repeating: 0, count: 4096)), to: writing)
    try #require(available().count == 4096)
  }

  private func available() -> Bytes {
    Bytes(upTo: 1 << 16) {
      max(0, recv(reading.descriptor, $0.baseAddress, $0.count, Int32(MSG_DONTWAIT)))
    }
      ?? ""
  }

  @Test func piecesWaitForTheEndOfTheTurn() throws {
    let writers = [QueuedWriter(in: queues), QueuedWriter(in: queues)]
    for (number, piece) in ["a", "b", "", "c"].enumerated() {
      try writers[number % 2].write(Bytes(piece), to: writing)
    }
    #expect(available() == "" && !writers.contains(where: \.isDrained))
    queues.endGathering()
    #expect(available() == "abc" && writers.allSatisfy(\.isDrained))
  }

  @Test func longPieceLeavesAtOnceAndAfterTheShortOnes() throws {
    let writer = QueuedWriter(in: queues)
    let long = Bytes([UInt8](repeating: 0x62, count: 20000))
    try writer.write("a", to: writing)
    try writer.write(long, to: writing)
    #expect(available() == "a" + long && writer.isDrained)
  }

  @Test func eachWriterHearsOfAFailureAndNoneGathersAfterIt() throws {
    Signals.ignoreWriteSignals()
    let writers = [QueuedWriter(in: queues), QueuedWriter(in: queues)]
    for writer in writers { try writer.write("a", to: writing) }
    shutdown(reading.descriptor, Int32(SHUT_RDWR))
    queues.endGathering()
    #expect(writers.map(\.failure) == [.brokenPipe, .brokenPipe])
    queues.isGathering = true
    #expect(throws: SystemError.brokenPipe) { try writers[0].write("b", to: writing) }
  }
}
