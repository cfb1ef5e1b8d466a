import Base
import HTTPDNS

/// One message on its way to a resolver. Its completion runs once, from the loop, unless cancelled.
protocol ResolverExchange: AnyObject {
  func cancel()
}

/// How an exchange ended.
struct ExchangeResult {
  var reply: Result<Reply, LookupError>
  /// The server that was reached, if any was.
  var server: IPAddress?
  /// From the `Date` header, in seconds since 1970.
  var serverTime: Int?
}
