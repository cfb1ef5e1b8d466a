import Base

/// What goes into a `FallbackState`, and what comes out.
extension FallbackState {
  /// What the request permits.
  package struct Rules: Sendable {
    /// HTTPS with certificate verification on, so that a wrong address fails the handshake.
    package var isVerified: Bool
    /// False under `--no-fallback`, and under `--doh-url` unless `--fallback` is given.
    package var fallsBack: Bool
    /// An unverified request may fall back without proof: under `--fallback`, and in a tunnel, whose
    /// program verifies.
    package var believesSystem = false
    /// `--allow-expired`.
    package var allowsExpired: Bool
    /// The only family that can be used, if there is just one.
    package var family: IPAddress.Family?
    /// The user did not choose the resolvers, so a block by them does not forbid the fallback.
    package var isDefaultChain = false
    /// Whether to wait for the answers of both families, as `--lookup` does.
    package var waitsForAllFamilies = false
    /// The time that the transfer has for connecting, if it has a limit.
    package var connectLimit: Seconds?
    /// After this long, a call to system DNS counts as failed.
    package var systemLimit: Seconds?
    /// Whether resolvers that were all down in a recent lookup get only a short wait.
    package var shortensWaitAfterOutage = true
    /// Whether a handshake with an expired address may be made during the lookup.
    package var holdsHandshake = false
    /// The request may be sent again, so that handshake may be held for longer.
    package var isRepeatable = false

    package init(
      isVerified: Bool, fallsBack: Bool, allowsExpired: Bool = false,
      family: IPAddress.Family? = nil
    ) {
      self.isVerified = isVerified
      self.fallsBack = fallsBack
      self.allowsExpired = allowsExpired
      self.family = family
    }
  }

  /// All the resolvers were down in a recent lookup, so they get only a short wait in this one.
  package typealias RecentOutage = (resolvers: [String], wait: Seconds)

  /// The first event is one of the four `routed` cases.
  package enum Event {
    case routedToKnown([IPAddress], AddressSource)
    case routedToSystem
    /// The name is for HTTPDNS, but is first tried under the local search domains.
    case routedToSearchDomains
    case routedToHTTPDNS(CachedAnswer, RecentOutage?)
    /// Empty if no search domain has the name.
    case searchDomainsAnswered([IPAddress])
    case chain(ChainUpdate)
    /// `holdHandshake` has started one with this address.
    case handshakeHeld(IPAddress)
    /// One of the resolvers of a `RecentOutage` has answered about another name.
    case outageEnded
    /// One of the other resolvers gave addresses. The number is the driver's own, for `prefer`.
    case secondOpinion(Int, Resolution, AddressSource)
    /// All the other resolvers have ended, with the causes of those that gave no address.
    case secondOpinionsEnded([LookupCause])
    /// Each address on offer failed in a recent connection.
    case addressesFailedLately
    case systemAnswered([IPAddress])
    case systemFailed(String)
    /// With those of the addresses of `prove` that have proof.
    case proofEnded([IPAddress])
    /// One address was reached, and its TLS handshake or the dates of its certificate failed.
    case handshakeFailed
    /// One address accepted the connection, and closed it without a word of TLS.
    case handshakeCut
    /// This address's certificate failed for more than its dates.
    case wrongCertificate(Candidate)
    /// The proxy refused to connect to an address, because its rules forbid that.
    case proxyRefused
    /// Every address offered so far has failed, and nothing was sent.
    case allAttemptsFailed
    case timerFired
    case connected(IPAddress)
    /// The connection is no longer wanted.
    case stopped
  }

  package enum Action: Equatable {
    case askSearchDomains
    /// Read the cache, and send `routedToHTTPDNS`.
    case routeToHTTPDNS
    case askChain(Purpose)
    /// Start a handshake with one of these expired addresses. It goes on only if the race begins with it.
    case holdHandshake([IPAddress])
    /// Close that handshake, unless it has gone on.
    case dropHandshake
    /// Ask, all together, the resolvers that have not been heard about the name in this search.
    case askOtherResolvers
    case askSystem
    /// Find out by a `ProofState` which of system DNS's addresses may get an unverified request.
    case prove([IPAddress], wasDenied: Bool)
    /// Add these addresses to the race. None of them was offered before.
    case race([Candidate])
    /// Store this second opinion in place of the answers that failed, and do not believe the resolvers
    /// with these labels about the name again.
    case prefer(Int, distrusting: [String] = [])
    case warn(Warning)
    /// No source is left. The causes are those of the sources that gave no address.
    case giveUp([LookupCause])
  }

  /// Why the chain is asked.
  package enum Purpose {
    case cacheMiss
    case cachedAddressesFailed
    /// A stale answer is in use under `--allow-expired`, and the new one is for the next run.
    case refresh
  }

  package enum Warning: Equatable {
    case staleInOutage(expiredFor: Seconds, [LookupCause])
    case staleAllowed(expiredFor: Seconds)
    case fallbackWithoutAddress([LookupCause])
    case fallbackFromUnreachable([IPAddress])
  }
}
