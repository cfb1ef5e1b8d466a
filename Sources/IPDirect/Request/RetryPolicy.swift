import Base
import Curl

/// Decides whether a transfer is tried again, and after what delay. These are curl's rules, and a
/// failed check is retried too.
package struct RetryPolicy {
  private static let maxDelay: Seconds = 600

  package var limit = 0
  /// `nil` starts at a second and doubles.
  package var delay: Seconds?
  package var maxTime: Seconds?
  package var includesRefusals = false
  package var includesAllErrors = false

  package init() {}

  /// The wait before the next try, or `nil` if there is to be none.
  package func delay(after record: TransferRecord, retries: Int, elapsed: Seconds) -> Seconds? {
    guard retries < limit, elapsed < maxTime ?? .infinity, isTransient(record) else { return nil }
    let wait = delay ?? min(Seconds(1 << min(retries, 10)), Self.maxDelay)
    guard let text = record.hops.last?.response?.headers.values("Retry-After").first,
      let asked = text.wholeNumber.map(Seconds.init)
        ?? Libcurl.parseDate(text).map({ Seconds($0) - Clock.wall }),
      asked > 0
    else { return wait }
    // As in newer curls, `Retry-After` is obeyed for six hours at most.
    return elapsed + asked > maxTime ?? .infinity ? nil : min(asked, 6 * 3600)
  }

  private func isTransient(_ record: TransferRecord) -> Bool {
    let isBusy = [408, 429, 500, 502, 503, 504, 522, 524].contains(
      record.hops.last?.response?.status)
    switch record.failure?.code {
    case nil: return isBusy
    case .interrupted: return false
    case .timedOut, .couldNotResolveHost, .couldNotResolveProxy, .checkFailed: return true
    // libcurl takes an error page for a response that ignores the range.
    case .httpError, .cannotResume: return isBusy || includesAllErrors
    case .couldNotConnect
    where includesRefusals && record.hops.last?.attempts.contains(where: \.wasRefused) == true:
      return true
    default: return includesAllErrors
    }
  }
}
