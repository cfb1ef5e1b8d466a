import Base
import Curl
import IPDirect

/// Decides, under `-C -` and `--retry`, whether a try's bytes are kept for the next, and whether a
/// later response continues the same version of the file.
///
/// It compares the responses and sends no `If-Range`, so that the requests are those of curl. It is a
/// value, which a `ResponseWriter` tells of each final response.
struct Resumption {
  private struct Version {
    let tag: Bytes?
    let modified: Bytes?
    let size: Int?

    init(_ head: ResponseHead) {
      let headers = head.headers
      tag = headers.values("ETag").last
      modified = headers.values("Last-Modified").last
      let total = headers.values("Content-Range").last?.cut(atLast: "/")?.after
      size = (head.status == 200 ? headers.values("Content-Length").last : total)?.wholeNumber
    }

    var hasValidator: Bool { tag != nil || modified != nil }

    func hasOtherValidators(than other: Version) -> Bool {
      Self.differ(tag, other.tag) || Self.differ(modified, other.modified)
    }

    static func differ<Value: Equatable>(_ one: Value?, _ other: Value?) -> Bool {
      one != nil && other != nil && one != other
    }
  }

  /// Whether the latest response's body is part of the file, and the server takes ranges.
  private(set) var keepsBody = false
  /// The bytes of earlier tries are of no use, so the download has to start again.
  private(set) var needsRestart = false
  /// Of the bytes that earlier tries have left in the file.
  private var kept: Version?
  private var latest: Version?

  init() {}

  mutating func received(_ head: ResponseHead, askedForRest: Bool) {
    let version = Version(head)
    latest = version
    // A server need not announce ranges. With a validator it is safe to try one.
    let units = head.headers.values("Accept-Ranges")
    let takesRanges =
      units.isEmpty ? version.hasValidator : units.contains { $0.equalsIgnoringCase("bytes") }
    // A decoded body has other offsets than the server's.
    keepsBody =
      (askedForRest ? head.status == 206 : head.status == 200 && takesRanges)
      && head.headers.values("Content-Encoding").isEmpty
    guard let kept else { return }
    switch head.status {
    case 206, 416:
      needsRestart =
        version.hasOtherValidators(than: kept) || Version.differ(version.size, kept.size)
    case 200:
      // The range was ignored. An error page with this status is not a reason to start again.
      needsRestart = version.hasValidator || version.size == kept.size
    default: break
    }
  }

  /// Call between two tries. `isKept` says whether the last one's bytes stay in the file.
  mutating func tryEnded(isKept: Bool) {
    kept = needsRestart ? nil : isKept ? latest : kept
    keepsBody = false
    needsRestart = false
  }
}
