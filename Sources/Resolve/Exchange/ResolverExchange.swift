import Base
import Connect
import Curl
import HTTPDNS

/// One query to a resolver and its reply. Its completion runs once, from the loop, unless it is
/// cancelled.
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
  /// From the `Retry-After` header.
  var retryAfter: Seconds?
  var usedHTTP2 = false
  /// It failed on a connection that was open before, which may have died while it was idle.
  var failedOnOldConnection = false
}

/// What the exchanges of one chain work with.
struct ExchangeContext {
  let access: ResolverAccess
  let dialer: Dialer
  let system: SystemLookups
  let trust: ResolverTrust
  let addressHealth: AddressHealth

  var loop: EventLoop { dialer.loop }
}

extension AddressHealth: AddressRanking {}
