import Base
import CCurl
import Curl
import TLS

/// Why an attempt ended without sending the request.
package struct AttemptFailure {
  package let failure: Failure
  /// It was still connecting when another attempt won, or when time ran out.
  package let wasCancelled: Bool
  /// Why the TCP connection failed, if it did.
  let connectError: SystemError?
  /// The proxy's rules forbid a connection to the address.
  package let wasRefusedByProxy: Bool
  package let problems: [TrustProblem]
  /// The connection was accepted, and then closed or reset before it was ready.
  package let wasCut: Bool

  /// The TCP connection was refused.
  package var wasRefused: Bool { connectError == .refused }

  /// The server was reached, and its certificate or the handshake failed.
  package var isInTLS: Bool { failure.code.concernsCertificate || failure.code == .handshakeFailed }

  /// Its certificate was refused for more than its dates, so the server may be anyone's.
  package var showsWrongCertificate: Bool {
    failure.code.concernsCertificate && (problems.isEmpty || !problems.allSatisfy(\.isAboutDates))
  }
}

/// One easy handle's try at one address. Its `AddressRace` owns it.
///
/// It connects, and then checks the trust rules in `mayRequest`. If it is the first of its race to
/// pass them, it has won, and from then on it passes libcurl's callbacks to the race's user.
/// Otherwise it ends with a `failure`, and has sent nothing.
package final class Attempt: EasyHandleEvents {
  package let handle: EasyHandle
  package let entry: RaceEntry
  /// When the TCP connection, and any tunnel through a proxy, was open.
  package private(set) var connected: Seconds?
  /// When the handshake was done and had passed the trust rules.
  package private(set) var ready: Seconds?
  /// A proxy's response to CONNECT, kept until it is known whether this attempt is the one to show.
  package private(set) var proxyHeaderLines: [Bytes] = []
  package private(set) var failure: AttemptFailure?

  weak var race: AddressRace?
  /// Receives the callbacks once this attempt has won.
  weak var user: (any ConnectionUser)?
  /// It has handed libcurl the pin that it relies on.
  let givesPin: Bool

  private let blocksSystemDNS: Bool
  /// The CAs for the server; `nil` for plain HTTP.
  private let store: TrustStore?
  /// Set while the latest handshake is one with an HTTPS proxy.
  private var proxyHandshake: VerifyRecorder?
  private let sessions: OpenSessions
  /// One for each handshake with the server. Under `--http3` there is one for QUIC and one for TCP.
  private var verifyRecorders: [VerifyRecorder] = []
  private var leaf: Certificate?
  /// Empty under `-k`, and for a resumed TLS session.
  package private(set) var verifiedChain: [Certificate] = []
  private var violation: TrustProblem?
  /// Why one of our callbacks stopped it. libcurl would only report an abort.
  private var abortCause: Failure?
  private var isHeld = false

  init(
    _ handle: EasyHandle, entry: RaceEntry, pin: ResolvePins.Pin, store: TrustStore?,
    sessions: OpenSessions
  ) {
    self.sessions = sessions
    self.handle = handle
    self.entry = entry
    blocksSystemDNS = pin.blocksSystemDNS
    givesPin = pin.blocksSystemDNS && !pin.resolve.isEmpty
    self.store = store
    handle.events = self
  }

  /// Of the latest handshake in which the server sent a certificate.
  private var verifyRecorder: VerifyRecorder? { verifyRecorders.last { !$0.sentChain.isEmpty } }

  /// The server's own certificate, also if it was refused.
  package var certificate: Certificate? { leaf ?? verifyRecorder?.sentChain.first }

  /// While the connection is open. libcurl does not tell its session once the transfer has ended.
  package var peer: Peer? { Peer(session: verifyRecorder?.session) }

  /// Whether its handshake has waited, so that the server may have tired of it.
  package var wasHeld: Bool { verifyRecorders.contains(where: \.wasHeld) }

  /// Has the handshake stop at the server's certificate. Call before the attempt is added to the loop.
  func hold() { isHeld = true }

  /// Lets the handshake go on. What was done until now counts as done now, after the lookup.
  func release() {
    isHeld = false
    if connected != nil { connected = Clock.now }
    for recorder in verifyRecorders { recorder.holdsHandshake = false }
    handle.setPaused(receiving: false)
  }

  /// For an attempt through a proxy: the proxy could not be reached, or it refused the login.
  var wasProxyFailure: Bool {
    let loginErrors = [CURLPX_NO_AUTH, CURLPX_USER_REJECTED].map { Int($0.rawValue) }
    return handle.number(CURLINFO_HTTP_CONNECTCODE) == 407
      || loginErrors.contains(handle.number(CURLINFO_PROXY_ERROR))
      || (failure?.failure.code == .couldNotConnect && handle.number(CURLINFO_OS_ERRNO) != 0)
  }

  /// The proxy answered the request for a tunnel with a 4xx, or with SOCKS's "not allowed". A proxy
  /// that cannot reach the address says so in other ways.
  private var wasRefusedByProxy: Bool {
    let status = handle.number(CURLINFO_HTTP_CONNECTCODE)
    return ((400...499).contains(status) && status != 407 && status != 408)
      || handle.number(CURLINFO_PROXY_ERROR) == Int(CURLPX_REPLY_NOT_ALLOWED.rawValue)
  }

  /// libcurl's failure, or our own cause if one of our callbacks brought it about.
  func cause(of failure: Failure) -> Failure { abortCause ?? failure }

  /// Records how the attempt ended, for one that never sent the request.
  @discardableResult
  func fail(_ reported: Failure, at destination: Destination, wasCancelled: Bool = false)
    -> AttemptFailure
  {
    var cause = cause(of: reported)
    var problems = violation.map { [$0] } ?? []
    // Inside a tunnel through an HTTPS proxy, libcurl 7.88 loses the reason for the failure.
    if cause.code == .handshakeFailed, destination.isVerified, verifyRecorder?.hasFailed == true {
      cause.code = .badCertificate
    }
    if cause.code == .badCertificate, problems.isEmpty, let verifyRecorder {
      problems = verifyRecorder.problems(
        name: destination.verifyName ?? destination.url.host,
        appliesATS: destination.trust.options.appliesATS)
    }
    let number = Int32(clamping: handle.number(CURLINFO_OS_ERRNO))
    let error = cause.code == .couldNotConnect && number != 0 ? SystemError(number: number) : nil
    if cause.code == .badCertificate, proxyHandshake != nil, destination.proxyStore?.isEmpty == true
    {
      cause.message = "this system has no CA certificates to verify the proxy; give --proxy-cacert"
    } else if !problems.isEmpty {
      cause.message = problems.map(\.description).joined(separator: "; ")
    } else if let error, destination.proxy == nil, entry.address != nil {
      cause.message = error.description
    }
    // A shared port binds, so it is the connection that fails if the port is taken for this server.
    if handle.socketOptions.sharesLocalPort, error == .addressNotAvailable {
      cause.code = .interfaceFailed
    }
    if case .translated(_, let mapped, _) = entry {
      cause.message = "at its NAT64 address \(mapped), \(cause.message)"
    }
    let failure = AttemptFailure(
      failure: cause, wasCancelled: wasCancelled, connectError: error,
      wasRefusedByProxy: entry.address != nil && wasRefusedByProxy, problems: problems,
      wasCut: error == .reset || isCut(cause.code))
    self.failure = failure
    return failure
  }

  private func isCut(_ code: Failure.Code) -> Bool {
    guard handle.number(CURLINFO_HTTP_CONNECTCODE) < 300, abortCause == nil else { return false }
    guard code == .handshakeFailed else {
      return [.emptyResponse, .sendError, .receiveError].contains(code)
    }
    return !verifyRecorders.isEmpty && !verifyRecorders.contains(where: \.hasProtocolError)
  }

  // MARK: Before the request

  package func mayResolve() -> Bool {
    guard blocksSystemDNS else { return true }
    abortCause = Failure(
      .couldNotResolveHost, "libcurl ignored the pinned address, and was kept from system DNS")
    return false
  }

  package func prepare(tlsContext: OpaquePointer) {
    guard let destination = race?.destination else { return }
    // Behind an HTTPS proxy, a handshake with the server follows one with the proxy and a tunnel.
    guard destination.proxy?.kind != .https || (destination.url.isHTTPS && hasTunnel) else {
      proxyHandshake = VerifyRecorder(
        context: tlsContext, deferredBundle: destination.proxyStore?.deferredBundle,
        sendsServerName: true)
      return
    }
    proxyHandshake = nil
    connected = connected ?? Clock.now
    race?.user?.attemptAdvanced()
    let trust = destination.trust
    destination.profile.tls.signatureAlgorithms?.apply(to: tlsContext)
    store?.searchedBundle?.install(in: tlsContext)
    let recorder = VerifyRecorder(
      context: tlsContext, deferredBundle: store?.deferredBundle,
      sendsServerName: trust.options.sendsServerName)
    recorder.holdsHandshake = isHeld
    verifyRecorders.append(recorder)
    guard trust.keepsAuthorities else { return }
    trust.loadedAuthorities?.install(in: tlsContext)
    recorder.onLoad = { trust.loadedAuthorities = $0 }
  }

  /// Whether the proxy of the latest handshake has opened a tunnel. libcurl does not tell the status
  /// that it got by HTTP/2, but then starts no other handshake on that connection without a tunnel.
  private var hasTunnel: Bool {
    guard let proxyHandshake else { return false }
    return proxyHandshake.isOpenWithHTTP2
      || (200...299).contains(handle.number(CURLINFO_HTTP_CONNECTCODE))
  }

  /// libcurl calls this before every request, on new and reused connections alike.
  package func mayRequest() -> Bool {
    guard let race, !isHeld else { return false }
    // With TLS 1.3 the handshake ends without another word of the server, even if that has left.
    if ready == nil, wasHeld, File.isHungUp(handle.socket) { return false }
    if race.destination.url.isHTTPS {
      let session = sessions.session(of: handle, own: verifyRecorders)
      guard trusts(Peer(session: session), race.destination) else { return false }
    }
    if ready == nil {
      ready = Clock.now
      connected = connected ?? ready
    }
    return race.claim(by: self) && user?.mayRequest() == true
  }

  private func trusts(_ peer: Peer?, _ destination: Destination) -> Bool {
    leaf = peer?.leaf
    if destination.isVerified { verifiedChain = peer?.verifiedChain ?? [] }
    guard destination.trust.hasOwnRules else { return true }
    if let peer {
      violation = destination.trust.violation(
        by: peer, host: destination.url.host, name: destination.verifyName)
    } else {
      violation = .other("the connection shows no certificate to check")
    }
    abortCause = violation.map { Failure($0.code, $0.description) }
    return violation == nil
  }

  // MARK: Passed on to the user

  package func mayConnect() -> Bool { user?.mayConnect() ?? true }

  package func received(headerLine: Bytes) -> Bool {
    if let user { return user.received(headerLine: headerLine) }
    proxyHeaderLines.append(headerLine)
    return true
  }

  package func received(body: UnsafeRawBufferPointer) -> Bool {
    user?.received(body: body) ?? false
  }

  package func fill(upload buffer: UnsafeMutableRawBufferPointer) -> UploadStep {
    user?.fill(upload: buffer) ?? .abort
  }

  package func rewindUpload(to offset: Int) -> Bool {
    user?.rewindUpload(to: offset) ?? (offset == 0)
  }

  package func uploaded(_ count: Int) { user?.uploaded(count) }

  /// The trace of every attempt is shown, not only the winner's.
  package func trace(_ kind: TraceKind, _ data: UnsafeRawBufferPointer) {
    race?.user?.trace(kind, data)
  }
}
