import Base
import CCurl
import Curl
import HTTPDNS
import TLS

/// One easy handle's try at one address. It passes nothing on until it has won its race.
final class Attempt: EasyHandleEvents {
  let handle: EasyHandle
  let candidate: Candidate
  let started = Clock.now
  private(set) var connected: Seconds?
  private(set) var ready: Seconds?
  /// A proxy's reply to CONNECT, kept until it is known whether this attempt is the one to show.
  private(set) var earlyHeaderLines: [Bytes] = []
  private(set) var result: AttemptRecord?

  /// Who hears the events, once this attempt has won.
  weak var exchange: (any EasyHandleEvents)?

  private weak var race: AddressRace?
  let blocksSystemDNS: Bool
  private let deferredBundle: Bytes?
  private var handshakes = 0
  private var verifyRecorder: VerifyRecorder?
  private var leaf: Certificate?
  private var violation: TrustProblem?
  /// Why we, and not libcurl, stopped it.
  private var abortCause: Failure?

  init(
    _ handle: EasyHandle, candidate: Candidate, race: AddressRace, blocksSystemDNS: Bool,
    deferredBundle: Bytes?
  ) {
    self.handle = handle
    self.candidate = candidate
    self.race = race
    self.blocksSystemDNS = blocksSystemDNS
    self.deferredBundle = deferredBundle
    handle.events = self
  }

  var certificate: Certificate? { leaf ?? verifyRecorder?.sentChain.first }

  /// Behind a proxy: it could not be reached, or it wants a login.
  var wasProxyFailure: Bool {
    let loginErrors = [CURLPX_NO_AUTH, CURLPX_USER_REJECTED].map { Int($0.rawValue) }
    return handle.number(CURLINFO_HTTP_CONNECTCODE) == 407
      || loginErrors.contains(handle.number(CURLINFO_PROXY_ERROR))
      || (result?.failure?.code == .couldNotConnect && handle.number(CURLINFO_OS_ERRNO) != 0)
  }

  /// Puts libcurl's result in the user's terms.
  func explain(_ failure: Failure?) -> Failure? { failure.map { abortCause ?? $0 } }

  /// Notes how the attempt ended, if it never sent the request.
  func fail(_ failure: Failure, wasCancelled: Bool = false) {
    var failure = abortCause ?? failure
    var problems = violation.map { [$0] } ?? []
    if failure.code == .badCertificate, problems.isEmpty, let verifyRecorder,
      let destination = race?.destination
    {
      problems = verifyRecorder.problems(
        name: destination.verifyName ?? destination.url.host,
        appliesATS: destination.trust.options.appliesATS)
    }
    let number = Int32(clamping: handle.number(CURLINFO_OS_ERRNO))
    let error = failure.code == .couldNotConnect && number != 0 ? SystemError(number: number) : nil
    if !problems.isEmpty {
      failure.message = problems.map(\.description).joined(separator: "; ")
    } else if let error, race?.destination.proxy == nil, candidate.address != nil {
      failure.message = error.description
    }
    result = AttemptRecord(
      candidate: candidate, failure: failure, wasCancelled: wasCancelled,
      wasRefused: error == .refused,
      certificate: certificate, problems: problems)
  }

  func mayResolve() -> Bool {
    guard blocksSystemDNS else { return true }
    abortCause = Failure(
      .couldNotResolveHost, "libcurl ignored the pinned address, and was kept from system DNS")
    return false
  }

  func prepare(tlsContext: OpaquePointer) {
    guard let destination = race?.destination else { return }
    handshakes += 1
    let hasTLSProxy = destination.proxy?.kind == .https
    guard destination.url.isHTTPS, !hasTLSProxy || handshakes > 1 else { return }
    connected = connected ?? Clock.now
    verifyRecorder = VerifyRecorder(
      context: tlsContext, deferredBundle: hasTLSProxy ? nil : deferredBundle,
      sendsServerName: destination.trust.options.sendsServerName)
    guard destination.trust.keepsAuthorities else { return }
    destination.trust.loadedAuthorities?.install(in: tlsContext)
    verifyRecorder?.onLoad = { [trust = destination.trust] in trust.loadedAuthorities = $0 }
  }

  /// The gate. libcurl passes it before every request, on new and reused connections alike.
  func mayRequest() -> Bool {
    guard let race else { return false }
    if race.destination.url.isHTTPS, !trusts(Peer(session: handle.tlsSession), race.destination) {
      return false
    }
    // libcurl has learnt of HSTS since this was routed, and so has none of our trust settings.
    if !race.destination.url.isHTTPS,
      handle.usesHTTPS
    {
      abortCause = Failure(.handshakeFailed, "the URL became HTTPS after it was routed")
      return false
    }
    if ready == nil {
      ready = Clock.now
      connected = connected ?? ready
    }
    return race.claim(by: self) && race.delegate?.mayRequest() == true
  }

  private func trusts(_ peer: Peer?, _ destination: Destination) -> Bool {
    leaf = peer?.leaf
    guard destination.trust.hasOwnRules else { return true }
    if let peer {
      violation = destination.trust.violation(
        to: peer, host: destination.url.host, name: destination.verifyName)
    } else {
      violation = .other("the connection shows no certificate to check")
    }
    abortCause = violation.map { Failure($0.code, $0.description) }
    return violation == nil
  }

  func received(headerLine: Bytes) -> Bool {
    if let exchange { return exchange.received(headerLine: headerLine) }
    earlyHeaderLines.append(headerLine)
    return true
  }

  func received(body: UnsafeRawBufferPointer) -> Bool { exchange?.received(body: body) ?? false }

  func fill(upload buffer: UnsafeMutableRawBufferPointer) -> UploadStep {
    exchange?.fill(upload: buffer) ?? .abort
  }

  func rewindUpload(to offset: Int) -> Bool { exchange?.rewindUpload(to: offset) ?? (offset == 0) }

  func trace(_ kind: TraceKind, _ data: UnsafeRawBufferPointer) {
    race?.delegate?.trace(kind, data)
  }
}
