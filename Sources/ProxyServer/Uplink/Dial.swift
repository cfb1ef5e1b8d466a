import Base
import Curl
import HTTPDNS
import IPDirect

/// An open connection for a client's requests or its tunnel.
struct ServerConnection {
  let stream: any ByteStream
  /// The header lines for an upstream proxy, if requests go to one as they are.
  let proxyLines: [Bytes]?
}

/// Opens the connection for one request.
///
/// A tunnel to port 443 goes to the name's checked address, and has the addresses checked first if
/// there is none or if that one fails. A request with an `https://` URL is verified as a transfer is. Any other
/// connection follows the rules of plain HTTP. The
/// `ClientConnection` that waits for it owns it.
final class Dial {
  private let request: ProxyRequest
  private let uplink: Uplink
  /// `nil` once it has ended.
  private var completion: ((Result<ServerConnection, Failure>) -> Void)?
  private var connection: BareConnection?
  private var timer: EventLoop.Timer?

  private var loop: EventLoop { uplink.client.loop }

  /// `completion` runs from the loop.
  init(
    for request: ProxyRequest, on uplink: Uplink,
    completion: @escaping (Result<ServerConnection, Failure>) -> Void
  ) {
    self.request = request
    self.uplink = uplink
    self.completion = completion
    timer = loop.soon { [self] in perform(start) }
  }

  func cancel() {
    completion = nil
    stopConnecting()
  }

  private func start() throws(Failure) {
    let secure = try URL("https://\(request.server.host)/")
    guard request.isTunnel, request.server.port == secure.port,
      try uplink.hasChoiceOfAddress(for: secure)
    else { return connect(to: nil, onFailure: fail) }
    guard let known = uplink.checkedAddress(for: secure) else { return check(secure) }
    connect(to: known) { [self] _ in check(secure) }
    timer = loop.afterRunning(FallbackState.stallTimeout) { [self] in check(secure) }
  }

  private func check(_ url: URL) {
    stopConnecting()
    uplink.checkAddresses(for: url) { [self] result in
      perform { () throws(Failure) in connect(to: try result.get(), onFailure: fail) }
    }
  }

  /// Without an address, the routing rules apply.
  private func connect(to chosen: Candidate?, onFailure: @escaping (Failure) -> Void) {
    connection = uplink.connect(
      to: request.server, isTunnel: request.isTunnel, route: chosen?.route
    ) { [self] result in
      switch result {
      case .success(let winner): perform { () throws(Failure) in try handOver(chosen ?? winner) }
      case .failure(let failure): onFailure(failure)
      }
    }
  }

  private func handOver(_ candidate: Candidate) throws(Failure) {
    guard let connection else { return }
    let lines = connection.forwardingProxy.map(uplink.headerLines)
    let stream = try connection.takeStream()
    self.connection = nil
    uplink.client.log.note("Connected to \(request.label) at \(candidate.described)")
    finish(.success(ServerConnection(stream: stream, proxyLines: lines)))
  }

  private func perform(_ step: () throws(Failure) -> Void) {
    guard completion != nil else { return }
    do {
      try step()
    } catch {
      fail(error)
    }
  }

  /// A program may connect to many hosts, so each message has to name its own.
  private func fail(_ failure: Failure) {
    let namesHost = Bytes(failure.message).includes(request.server.host)
    let message = namesHost ? failure.message : "\(request.label): \(failure.message)"
    finish(.failure(Failure(failure.code, message)))
  }

  private func finish(_ result: Result<ServerConnection, Failure>) {
    let completion = completion
    cancel()
    completion?(result)
  }

  private func stopConnecting() {
    timer = nil
    connection.take()?.close()
  }
}
