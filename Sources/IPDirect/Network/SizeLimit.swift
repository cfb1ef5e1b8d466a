import Base
import Curl

/// Applies `--max-filesize` to a hop's final response. libcurl 7.88 would apply it to a redirect's
/// body too, and not to a body that is chunked or compressed.
struct SizeLimit {
  private var remaining: Int
  private let limit: Int
  private let readsAnnouncedSize: Bool
  private let failsOnErrorStatus: Bool
  private let negotiatesLogin: Bool

  /// `nil` if there is no limit.
  init?(_ options: RequestOptions) {
    guard options.maxFileSize > 0 else { return nil }
    limit = options.maxFileSize
    remaining = limit
    readsAnnouncedSize = options.ignoresContentLength != true
    failsOnErrorStatus = options.failsOnErrorStatus
    negotiatesLogin = options.negotiatesLogin
  }

  /// Whether the response announces a body that is too large, and that would be output.
  func refuses(_ head: ResponseHead) -> Bool {
    let isLeftOut =
      [204, 304].contains(head.status) || (failsOnErrorStatus && head.status >= 400)
      || (negotiatesLogin && [401, 407].contains(head.status))
    guard readsAnnouncedSize, !isLeftOut, head.headers.values("Transfer-Encoding").isEmpty,
      let length = head.headers.values("Content-Length").last, !length.isEmpty,
      length.allSatisfy(\.isDigit)
    else { return false }
    return length.wholeNumber ?? .max > limit
  }

  /// How many of these bytes are within the limit.
  mutating func take(_ count: Int) -> Int {
    let taken = min(count, remaining)
    remaining -= taken
    return taken
  }
}

extension Failure {
  static var tooLarge: Failure { Failure(.fileTooLarge, "Maximum file size exceeded") }
}
