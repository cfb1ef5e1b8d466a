import Base
import Curl
import HTTPCache
import Testing

struct HTTPCacheEntryTests {
  /// Sun, 09 Sep 2001 01:46:40 GMT.
  static let stored: Seconds = 1_000_000_000

  func entry(_ lines: [Bytes], status: Int = 200) throws -> CacheEntry {
    let headers = lines.compactMap { $0.cut(at: ":") }.map {
      Header(name: $0.before, value: $0.after)
    }
    return try #require(
      CacheEntry(
        statusLine: "HTTP/1.1 \(status) Lab\r\n", headers: headers,
        received: .init(wall: Self.stored, uptime: 50)))
  }

  static let lifetimes: [([Bytes], Seconds)] = [
    (["Cache-Control: MAX-AGE=\"60\"", "Expires: 0"], 60),
    (["Cache-Control: x=\"a\\\", max-age=9\", s-maxage=8, max-age=7, max-age=6"], 7),
    (["Cache-Control: max-age=99999999999999999999"], 2_147_483_648),
    (["Cache-Control: max-age=-1"], 0), (["Cache-Control: max-age"], 0),
    (["Expires: Sun, 09 Sep 2001 01:47:40 GMT"], 60),
    (["Expires: Sun, 09 Sep 2001 01:47:40 GMT", "Date: Sun, 09 Sep 2001 01:47:30 GMT"], 10),
    (["Last-Modified: Sun, 09 Sep 2001 01:30:00 GMT"], 100),
    (["Last-Modified: Mon, 01 Jan 1990 00:00:00 GMT"], 86400),
    (["Last-Modified: Mon, 01 Jan 1990 00:00:00 GMT", "Expires: never"], 0),
  ]

  @Test(arguments: lifetimes) func lifetime(lines: [Bytes], expected: Seconds) throws {
    #expect(try entry(lines).lifetime == expected)
  }

  @Test func temporaryRedirectGetsNoGuessedLifetime() throws {
    let redirect = try entry(["Last-Modified: Mon, 01 Jan 1990 00:00:00 GMT"], status: 302)
    #expect(redirect.lifetime == 0 && redirect.reasonNotToStore != nil)
  }

  @Test func clockSetBackHidesNoAge() throws {
    let entry = try entry(["Age: 5"])
    #expect(entry.age(at: .init(wall: Self.stored + 10, uptime: 1)) == 15)
    #expect(entry.age(at: .init(wall: Self.stored + 10, uptime: 150)) == 105)
    #expect(entry.age(at: .init(wall: Self.stored - 10, uptime: 51)) == nil)
  }

  @Test(arguments: [
    ("", "", false), ("", "max-stale", true), ("", "max-stale=50", true),
    ("", "max-stale=30", false), ("must-revalidate", "max-stale", false),
    ("no-cache", "max-stale", false),
  ])
  func staleReplyServesOnlyWhereBothSidesAllow(reply: String, request: String, serves: Bool) throws
  {
    let entry = try entry(["Cache-Control: max-age=60, \(reply)"])
    let later = ClockReading(wall: Self.stored + 100, uptime: 150)
    #expect(entry.satisfies(CacheControl([Bytes(request)]), at: later) == serves)
  }

  @Test func mutatedFileIsRefusedOrUnchanged() throws {
    let entry = try entry([
      "Cache-Control: max-age=60, x=\"y\"", "ETag: W/\"1\"", "Age: 1", "Vary: Accept", "Empty:",
      "Date: Sun, 09 Sep 2001 01:46:40 GMT", "Content-Length: 4",
    ])
    let file = entry.serialized + "body"
    #expect(CacheEntry.parse(file)?.entry == entry)
    #expect(CacheEntry.parse(file)?.bodyOffset == file.count - 4)
    var generator = SeededGenerator(seed: 9111)
    var accepted = 0
    for _ in 0..<1500 {
      #expect(CacheEntry.parse(generator.mutating(file))?.entry ?? entry == entry)
      // Behind the checksum, whatever is accepted can be judged and written again.
      guard let odd = CacheEntry(text: generator.mutating(entry.text)) else { continue }
      accepted += 1
      #expect(CacheEntry.parse(odd.serialized)?.entry == odd)
      #expect(odd.lifetime >= 0 && odd.age(at: .init()) ?? 0 >= 0)
      #expect(odd.conditions.allSatisfy { !$0.includes("\r") && !$0.includes("\n") })
    }
    #expect(accepted > 100)
  }
}
