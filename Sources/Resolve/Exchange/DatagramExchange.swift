import Base
import Connect
import Curl
import HTTPDNS

/// A DNS query over UDP. It is sent again every half second, until a reply comes or it is
/// cancelled.
final class DatagramExchange: ResolverExchange {
  private static let resendDelay: Seconds = 0.5

  private let loop: EventLoop
  private let message: Bytes
  private let server: Endpoint.Server?
  private let completion: (ExchangeResult) -> Void
  private var socket: DatagramSocket?
  private var timer: EventLoop.Token?
  private var watch: EventLoop.Token?

  init(
    message: Bytes, to endpoint: Endpoint, context: ExchangeContext,
    completion: @escaping (ExchangeResult) -> Void
  ) {
    loop = context.dialer.loop
    self.message = message
    self.completion = completion
    server =
      endpoint.servers.first ?? IPAddress(Bytes(endpoint.host)).map { Endpoint.Server(address: $0) }
    let interface = context.access.network.interface
    timer = loop.soon { [weak self] in self?.open(port: endpoint.port, interface: interface) }
  }

  func cancel() {
    loop.cancel(timer)
    loop.cancel(watch)
    socket = nil
  }

  private func open(port: Int, interface: Bytes?) {
    guard let server else { return finish(.failure(.unreachable("UDP needs an address"))) }
    do {
      socket = try DatagramSocket(
        to: server.address, port: server.port ?? port, interface: interface)
    } catch {
      return fail(error)
    }
    listen()
    send()
  }

  private func send() {
    timer = loop.after(Self.resendDelay) { [weak self] in self?.send() }
    do {
      try socket?.file.write(message)
    } catch {
      fail(error)
    }
  }

  private func listen() {
    watch = socket.map { loop.whenReadable($0.file.descriptor) { [weak self] in self?.receive() } }
  }

  private func receive() {
    do {
      // A datagram with another ID or question is ignored, because the real reply may still follow.
      guard let datagram = try socket?.receive(), echoesQuery(datagram) else { return listen() }
      finish(.success(Reply(body: datagram)))
    } catch {
      fail(error)
    }
  }

  /// An error reply may leave the question out, so only a question that is there must match.
  private func echoesQuery(_ datagram: Bytes) -> Bool {
    let headerSize = 12
    guard datagram.count >= headerSize, datagram.hasPrefix(message.taking(2)) else { return false }
    let question = message.dropping(headerSize)
    let length = (question.firstIndex(of: 0) ?? 0) + 5
    return datagram[5] == 0
      || datagram.dropping(headerSize).taking(length).equalsIgnoringCase(question.taking(length))
  }

  private func fail(_ error: SystemError) {
    finish(.failure(error == .refused ? .refused : .unreachable(error.description)))
  }

  private func finish(_ reply: Result<Reply, LookupError>) {
    cancel()
    completion(ExchangeResult(reply: reply, server: server?.address))
  }
}
