import Foundation

/// An HTTPDNS service that answers from a zone, and can be made to fail.
///
///     let resolver = try MockResolver(zone: Zone(["*": ["127.0.0.2", "127.0.0.1"]]))
///     let client = try Client(resolver)
///     resolver.fault = .stall
package final class MockResolver: Sendable {
  package let zone: Zone
  package let server: WebServer
  /// Its label in reports and messages.
  package let name: String
  /// For `--resolver`.
  package let spec: String
  private let currentFault = Locked<Reply?>(nil)

  /// - Parameters:
  ///   - tls: By default, plain HTTP for a vendor and a good certificate for the rest.
  ///   - clockOffset: How far the service's clock, and so its `Date`, is ahead of ours.
  package init(
    _ service: any Service = .doh, zone: Zone = Zone(), name: String = "mock", tls: TLS? = nil,
    address: String = "127.0.0.1", port: Int? = nil, clockOffset: TimeInterval = 0,
    fault: Reply? = nil
  ) throws {
    (self.zone, self.name) = (zone, name)
    currentFault.value = fault
    let tls = tls ?? (service.needsTLS ? TLS(.resolver) : nil)
    server = try WebServer(tls: tls, address: address, port: port) { [currentFault] request in
      if let fault = currentFault.value { return fault }
      var now = Int(Date().timeIntervalSince1970 + clockOffset)
      var reply = service.respond(to: request, from: zone, now: now)
      var (fields, date) = (tm(), [UInt8](repeating: 0, count: 40))
      let count = strftime(&date, date.count, "%a, %d %b %Y %T GMT", gmtime_r(&now, &fields))
      reply.headers.append("Date: " + Data(date.prefix(count)).text)
      return reply
    }
    let origin = server.url("", host: tls == nil ? address : "dns.lab.example")
    let trust = tls == nil ? "" : ",address=\(address),cacert=\(Certificate.authority.file)"
    spec = service.spec(origin: origin) + trust + ",name=\(name)"
  }

  /// What every request gets in place of an answer, such as `.stall` or `Reply(status: 429)`.
  package var fault: Reply? {
    get { currentFault.value }
    set { currentFault.value = newValue }
  }

  package var requests: [Request] { server.requests }
}

/// The server's side of one HTTPDNS protocol.
package protocol Service: Sendable {
  var needsTLS: Bool { get }

  /// A resolver spec, with the right credentials, for this service at `scheme://host:port`.
  func spec(origin: String) -> String

  /// - Parameter now: The service's clock, in Unix seconds.
  func respond(to request: Request, from zone: Zone, now: Int) -> Reply
}
