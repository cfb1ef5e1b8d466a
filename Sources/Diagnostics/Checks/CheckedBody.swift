import Base
import TLS

/// What the checks need of a body that streams past: its size, start and digest, the texts that it holds,
/// and for some checks all of it. A `CheckRun` owns it.
final class CheckedBody {
  /// The largest body that `--expect-json`, `--expect-match` and `--expect-no-match` hold.
  static let limit = 8 << 20

  private(set) var size = 0
  /// Enough for an excerpt.
  private(set) var start = Bytes()
  /// Empty if no check needs it, or once it has passed the limit.
  private(set) var whole = Bytes()
  private(set) var searches: [StreamSearch] = []
  /// The body was too large to hold, so the transfer was stopped.
  private(set) var isTooLarge = false
  /// In hexadecimal. Read it only after the last piece of the body.
  private(set) lazy var digest = hash?.finish().hex

  private let hash: SHA256?
  /// The first check that needs the whole body.
  private let holder: Check?

  init(for checks: Checks, alwaysHashes: Bool) {
    hash = alwaysHashes || checks.expectsDigest ? SHA256() : nil
    holder = checks.all.first(where: \.holdsBody)
    for case .body(let text) in checks.all.map(\.rule) { searches.append(StreamSearch(text: text)) }
  }

  /// Throws once a body that has to be held is too large.
  func add(_ piece: UnsafeRawBufferPointer) throws(Failure) {
    size += piece.count
    start.array += piece.prefix(BodyExcerpt.reach - start.count)
    hash?.update(piece)
    for index in searches.indices { searches[index].scan(piece) }
    guard let holder else { return }
    guard size > Self.limit else {
      whole.array += piece
      return
    }
    whole = Bytes()
    isTooLarge = true
    throw Failure(
      .checkFailed, "The body is larger than \(Self.limit >> 20) MiB, the limit for \(holder.flag)")
  }
}
