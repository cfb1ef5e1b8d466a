import Base
import HTTPDNS
import Testing

struct CacheDirectoryTests {
  let fixture = CacheFixture()

  init() throws { try fixture.open().write("key", .string("value")) }

  @Test(
    arguments: [
      ("time passes", 30, 30, 30), ("the clock is set forward", 9000, 30, 9000),
      ("the clock is set back a little", 10, 30, 30), ("the machine restarts", 30, -4000, 30),
      ("the clock is set back to before the record", -60, 30, nil),
    ] as [(String, Seconds, Seconds, Seconds?)])
  func ageIsNeverHidden(when: String, wall: Seconds, uptime: Seconds, age: Seconds?) throws {
    fixture.wall += wall
    fixture.uptime += uptime
    #expect(try fixture.open().read("key")?.age == age)
  }

  @Test func recordBelongsToItsKeyAndNetwork() throws {
    #expect(try fixture.open().read("other") == nil)
    #expect(try fixture.open(network: "cafe").read("key") == nil)
  }

  @Test func anyDamageIsAMiss() throws {
    let whole = try FileSystem.read("\(fixture.path)/\(fixture.names[0])", limit: 999)
    let now = ClockReading(wall: fixture.wall, uptime: fixture.uptime)
    var generator = SeededGenerator(seed: 11)
    for contents in [whole] + (0..<500).map({ _ in generator.mutating(whole) }) {
      let entry = CacheDirectory.entry(in: contents, key: "homekey", at: now)
      #expect(entry?.value.string == (contents == whole ? "value" : nil), "\(contents.hex)")
    }
  }

  @Test func pruningTakesOldRecordsAndAbandonedDraftsAlone() throws {
    let records = (0..<CacheDirectory.fileLimit).map {
      "\($0)".padded(left: 32, with: "0") + ".dns"
    }
    let strangers = ["notes.dns", "notes.tmp"]
    for (time, name) in (strangers + [".ipcurl-1.tmp"] + records).enumerated() {
      try File("\(fixture.path)/\(name)", .createNew).setModificationTime(time)
    }
    _ = try File("\(fixture.path)/.ipcurl-2.tmp", .createNew)
    try fixture.open().write("next", .null)
    let left = Set(fixture.names)
    #expect(left.count < CacheDirectory.fileLimit - 256)
    #expect(left.isSuperset(of: strangers + [".ipcurl-2.tmp"] + records.suffix(1000)))
    #expect(left.isDisjoint(with: [".ipcurl-1.tmp"] + records.prefix(1000)))
    #expect(try fixture.open().read("key") != nil)
  }
}
