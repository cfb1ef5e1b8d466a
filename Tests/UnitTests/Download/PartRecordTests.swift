import Base
import IPDirect
import TLS
import Testing

@testable import Download

struct PartRecordTests {
  private static let url: Bytes = "https://a.example/big.iso"
  private static let heading = "ipcurl-part 1\nurl \(SHA256.digest(url).hex)\n"

  private static func record(_ content: String) -> PartRecord? {
    PartRecord(text: "\(content)\nend \(SHA256.digest(Bytes(content)).hex)\nleft over", url: url)
  }

  @Test func readsTheDocumentedFormatAndWritesItAgain() throws {
    let content = Self.heading + "size 100\netag \"a b\"\nbytes 0-9\nbytes 50-99"
    let record = try #require(Self.record(content))
    #expect(record.bytes.ranges == [0..<10, 50..<100] && record.version.tag == "\"a b\"")
    #expect(record.text(url: Self.url).hasPrefix(Bytes(content + "\nend ")))
    #expect(PartRecord(text: record.text(url: Self.url), url: "https://a.example/other") == nil)
  }

  @Test(arguments: [
    "size 10\nbytes 0-10", "bytes 5-4", "bytes 5-9\nbytes 0-1", "bytes 0-9223372036854775807",
    "bytes -1-4",
    "bytes 0", "colour red",
  ])
  func refusesWhatCannotBeTrue(lines: String) { #expect(Self.record(Self.heading + lines) == nil) }

  @Test func noDamageGivesAnotherRecord() throws {
    let record = try #require(Self.record(Self.heading + "size 100\nbytes 0-9"))
    var generator = SeededGenerator(seed: 1)
    for _ in 0..<500 {
      let text = generator.mutating(record.text(url: Self.url))
      #expect(PartRecord(text: text, url: Self.url) ?? record == record)
    }
  }

  @Test func rangesAgreeWithASet() {
    var generator = SeededGenerator(seed: 2)
    var (ranges, set) = (ByteRanges(), Set<Int>())
    for _ in 0..<500 {
      let start = Int.random(in: 0..<60, using: &generator)
      let range = start..<start + .random(in: 0..<8, using: &generator)
      let inserts = Bool.random(using: &generator)
      inserts ? ranges.insert(range) : ranges.remove(range)
      inserts ? set.formUnion(range) : set.subtract(range)
      #expect(Array(ranges.ranges.joined()) == set.sorted())
      #expect(Array(ranges.gaps(in: 5..<50).joined()) == (5..<50).filter { !set.contains($0) })
      #expect(
        zip(ranges.ranges, ranges.ranges.dropFirst()).allSatisfy { $0.upperBound < $1.lowerBound })
    }
  }

  @Test(arguments: [
    (1000, 0.1, 60.0, false), (1000, 0.3, 0.1, true), (0, 9, 60, false), (100 << 20, 0.3, 1, false),
    (100 << 20, 0.3, 3, true),
  ])
  func recordIsSavedOftenUnlessThatWouldDelayTheEnd(
    written: Int, time: Seconds, left: Seconds, isDue: Bool
  ) {
    #expect(Checkpoints(at: 0).isDue(written: written, timeLeft: left, at: time) == isDue)
  }

  @Test func slowDiskIsWaitedForLessOften() {
    var checkpoints = Checkpoints(at: 0)
    checkpoints.noteSaved(written: 1, from: 1, to: 1.5)
    #expect(
      [11, 12].map { checkpoints.isDue(written: 2, timeLeft: nil, at: $0) } == [false, true])
  }
}
