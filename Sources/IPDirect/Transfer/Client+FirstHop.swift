import Base
import Connect
import HTTPDNS

extension Client {
  /// Where a request would go first, as far as can be told without any traffic. It throws what the transfer
  /// would fail with before its first lookup.
  package func firstHop(of request: Request) throws(Failure) -> (Destination, Route) {
    var hop = Hop(first: request)
    hop.url = hsts?.upgrade(hop.url) ?? hop.url
    try hop.checkAllowed(request, log: log)
    let destination = hop.destination(for: preparedOptions(for: request))
    return (
      destination, try router.route(to: destination, options: request.options, isFirstHost: true)
    )
  }
}
