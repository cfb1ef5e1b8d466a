import Base
import HTTPDNS

/// Where a request would go first, as far as can be told without any traffic.
package struct FirstHop {
  /// The URL's own, unless `--connect-to` or Alt-Svc names another.
  package let host: Bytes
  package let port: Int
  package let route: Route
  /// The proxy's label, if one carries the request.
  package let proxy: String?
}

extension Client {
  /// Throws what the transfer would fail with before its first lookup.
  package func firstHop(of request: Request) throws(Failure) -> FirstHop {
    var hop = Hop(first: request)
    hop.url = hsts?.upgrade(hop.url) ?? hop.url
    try hop.checkAllowed(request, log: log)
    let destination = hop.destination(for: preparedOptions(for: request))
    return FirstHop(
      host: destination.host, port: destination.port,
      route: try router.route(to: destination, options: request.options, isFirstHost: true),
      proxy: destination.proxy?.label)
  }
}
