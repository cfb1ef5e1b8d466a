import Base
import CCurl
import Connect
import Curl
import HTTPDNS

/// Whoever sends queries on a `ResolverConnection`.
protocol ResolverConnectionUser: ConnectionUser {
  /// Called from the loop.
  func connectFailed(_ error: LookupError)
}

/// Connects to a resolver for HTTP, TCP or TLS. libcurl makes the connection in all three, so they
/// have the same race over addresses, the same proxies and the same certificate check. Its user, an
/// `HTTPExchange` or a `DNSStream`, owns it.
final class ResolverConnection: RaceDelegate {
  private weak var user: (any ResolverConnectionUser)?
  private let endpoint: Endpoint
  private let resolver: Resolver
  private let context: ExchangeContext
  private var race: AddressRace?
  private var earlyFailure: EventLoop.Timer?

  init(to endpoint: Endpoint, of resolver: Resolver, context: ExchangeContext) {
    self.endpoint = endpoint
    self.resolver = resolver
    self.context = context
  }

  /// The server that was reached, if any was.
  var server: IPAddress? { race?.winner?.entry.address }

  /// `target` is the path and query of the URL.
  func open(target: Bytes, for user: any ResolverConnectionUser) {
    self.user = user
    do {
      let url = try URL("\(endpoint.origin.scheme)://\(endpoint.host):\(endpoint.port)\(target)")
      let profile = try context.access.profile(for: resolver, policies: context.trust)
      startRace(to: Destination(url: url, profile: profile))
    } catch {
      earlyFailure = context.loop.soon { [weak user] in
        user?.connectFailed(.unreachable(error.message))
      }
    }
  }

  func close() {
    earlyFailure = nil
    race?.stop()
    race = nil
  }

  /// A handle with the options that every connection to a resolver has.
  func makeHandle(for destination: Destination) throws(Failure) -> EasyHandle {
    // The handle has no share, so a request's cookies never reach a resolver.
    let handle = try EasyHandle()
    try handle.apply([
      CurlOption(CURLOPT_URL, destination.url.text), CurlOption(CURLOPT_TCP_NODELAY, true),
    ])
    if resolver.isDoHURL, context.access.options.checksDoHStatus {
      try handle.apply(CurlOption(CURLOPT_SSL_VERIFYSTATUS, true))
    }
    return handle
  }

  private func startRace(to destination: Destination) {
    let race = AddressRace(to: destination, dialer: context.dialer, ranking: context.addressHealth)
    race.delegate = self
    race.user = user
    self.race = race
    if let entries = knownEntries(for: destination) { return race.enter(entries) }
    context.system.lookUp(destination.host, family: nil) { [weak self] in
      self?.enter(fromSystem: $0)
    }
  }

  /// `nil` if the resolver's own name has to be looked up in system DNS.
  private func knownEntries(for destination: Destination) -> [RaceEntry]? {
    // A wildcard in `--resolve` is meant for the request. It would send the resolver's secrets to
    // the server under test.
    let pinned = destination.profile.resolveTable.addresses(
      of: destination.host, port: destination.port, byWildcard: false)
    if let pinned { return pinned.map { .address($0, port: nil) } }
    if !endpoint.servers.isEmpty {
      return endpoint.servers.map { .address($0.address, port: $0.port) }
    }
    if let address = destination.url.address { return [.literal(address)] }
    return destination.proxy?.resolvesNames == true ? [.unresolved] : nil
  }

  private func enter(fromSystem result: Result<[IPAddress], Failure>) {
    guard let race else { return }
    switch result {
    case .success(let addresses): race.enter(addresses.map { .address($0, port: nil) })
    case .failure(let failure):
      let cause = "its own name does not resolve: \(failure.message); give address="
      user?.connectFailed(.unreachable(cause))
    }
  }

  // MARK: From the race

  func raceWon(by attempt: Attempt) {}

  func attemptFailed(_ failure: AttemptFailure, at address: IPAddress?) {}

  func allAttemptsFailed() { user?.connectFailed(mostSpecificError) }

  func raceFailed(_ failure: Failure) {
    let wasRefused = race?.attempts.last?.failure?.wasRefused == true
    user?.connectFailed(wasRefused ? .refused : .unreachable(failure.message))
  }

  /// Not simply the first, because an address of a family that this machine lacks always fails.
  private var mostSpecificError: LookupError {
    let failures = race?.attempts.compactMap(\.failure) ?? []
    if let refused = failures.first(where: \.failure.code.concernsCertificate) {
      let isUntrusted = failures.contains { $0.problems.first?.isAboutIssuer == true }
      let takesCAField = !resolver.isDoHURL && !context.access.options.isDefaultChain
      let advice = isUntrusted && takesCAField ? "; a private CA goes in cacert=" : ""
      return .badCertificate(refused.failure.message + advice)
    }
    if failures.contains(where: \.wasRefused) { return .refused }
    return .unreachable(failures.first?.failure.message ?? "no address")
  }
}
