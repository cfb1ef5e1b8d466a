import Base
import Curl
import HTTPCache

extension FuzzTarget {
  static let httpCache = FuzzTarget(
    "http-cache",
    [
      (entries.map(\.serialized), { _ = try accepted(CacheEntry.parse($0)) }),
      (
        entries.map(\.text),
        { text in
          let entry = try accepted(CacheEntry(text: text))
          require(CacheEntry.parse(entry.serialized)?.entry == entry, "it is read as it is written")
          require(entry.lifetime >= 0 && entry.age(at: now) ?? 0 >= 0, "times are not negative")
          require(!entry.conditions.contains { $0.includes("\r") }, "a tag cannot add a header")
          _ = entry.reasonNotToStore
          _ = entry.updated(by: entry)
          _ = entry.satisfies(CacheControl(entry.headers.values("Cache-Control")), at: now)
        }
      ),
    ])
}

private let now = ClockReading(wall: 1_700_000_000, uptime: 9)
private let date: Bytes = "Tue, 14 Nov 2023 22:13:20 GMT"
private let headerSets: [[(Bytes, Bytes)]] = [
  [("Cache-Control", #"max-age="60", max-stale, min-fresh=1"#), ("Age", "5"), ("Vary", "A, b")],
  [("Date", date), ("Expires", date), ("ETag", #"W/"a""#), ("Content-Length", "4")],
  [("Last-Modified", date), ("Transfer-Encoding", "chunked"), ("Location", "//u@a.example/")],
]
private let entries = headerSets.compactMap { headers in
  CacheEntry(
    statusLine: "HTTP/1.1 200 OK", headers: headers.map { Header(name: $0, value: $1) },
    received: now)
}
