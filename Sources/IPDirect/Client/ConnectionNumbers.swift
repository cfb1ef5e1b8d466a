import Base
import CCurl
import Curl

/// Numbers a command's connections from zero, for `%{conn_id}` and `--trace-ids`. libcurl does so
/// only since 8.2, and would count those to resolvers too. A `Client` owns it.
final class ConnectionNumbers {
  /// Far more than can be open. Past it, an open connection may get a new number.
  private static let limit = 16384

  private var numbers: [Bytes: Int] = [:]
  private var count = 0
  /// The numbers of those that an earlier command opened.
  private(set) var inherited: Set<Int> = []

  /// For a handle that is about to send its request.
  func number(of handle: EasyHandle) -> Int {
    let identity = handle.connectionIdentity
    let isReused = handle.number(CURLINFO_NUM_CONNECTS) == 0
    if isReused, let known = numbers[identity] { return known }
    if isReused { inherited.insert(count) }
    if numbers.count >= Self.limit { numbers = [:] }
    numbers[identity] = count
    count += 1
    return count - 1
  }
}
