import Base

/// How to send one query to one resolver, and what to change if the reply calls for that.
///
/// It is a value. A `QueryRun` sends what it describes, and after a failure asks it for the next
/// plan. Every change can happen only a limited number of times, so the tries end.
package struct QueryPlan {
  /// If our clock is within this many seconds of the server's, it is not why a signature was
  /// refused.
  private static let clockTolerance = 20
  /// Enough for a few redirects, then POST, then no EDNS.
  private static let alternativeLimit = 6

  package private(set) var provider: any Provider
  package private(set) var endpoint: Endpoint
  /// `nil` for the call to a scheduling service, which is about no name.
  package private(set) var question: Question?
  /// The seconds to add to our clock for a signature.
  package private(set) var clockOffset = 0
  /// How often the provider was replaced by its `alternative`.
  package private(set) var alternatives = 0
  /// The resolver refused the client subnet, and is asked without it.
  package private(set) var omitsClientSubnet = false

  /// `servers` take the place of the provider's own.
  package init(_ question: Question, provider: any Provider, servers: [Endpoint.Server]? = nil) {
    self.question = question
    self.provider = provider
    endpoint = provider.endpoint
    if let servers { endpoint.servers = servers }
  }

  package init(_ service: SchedulingService, of provider: any Provider) {
    self.provider = provider
    endpoint = service.endpoint
  }

  /// `nil` if another try would not help.
  ///
  /// - Parameters:
  ///   - server: The one that was reached, if any was.
  ///   - clockSkew: How many seconds its clock is ahead of ours.
  package func next(
    after error: LookupError, reply: Reply? = nil, server: IPAddress? = nil, clockSkew: Int = 0
  ) -> QueryPlan? {
    var next = self
    if error == .truncated, endpoint.scheme == .udp {
      next.endpoint.scheme = .tcp
    } else if question?.clientSubnet != nil, mayBeAboutSubnet(error) {
      next.question?.clientSubnet = nil
      next.omitsClientSubnet = true
    } else if alternatives < Self.alternativeLimit,
      let alternative = provider.alternative(after: error, reply: reply)
    {
      next.provider = alternative
      next.alternatives += 1
      if alternative.endpoint != provider.endpoint { next.endpoint = alternative.endpoint }
    } else if mayBeAboutClock(error), abs(clockSkew) > Self.clockTolerance {
      next.clockOffset = clockSkew
    } else {
      next.endpoint.servers.removeAll { $0.address == server }
      let others = next.endpoint.servers.count
      guard error.triesNextServer, others > 0, others < endpoint.servers.count else { return nil }
    }
    return next
  }

  /// RFC 7871, section 7.1.3, says to ask again without the subnet after REFUSED.
  private func mayBeAboutSubnet(_ error: LookupError) -> Bool {
    error == .responseCode(ReplyStatus.refused) || error.mayBeAboutEDNS
  }

  private func mayBeAboutClock(_ error: LookupError) -> Bool {
    question != nil && provider.signsWithTime && clockOffset == 0
      && !error.triesNextServer && error.countsAgainstResolver
      && error != .httpStatus(429)
  }
}
