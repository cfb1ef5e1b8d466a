import Base
import Connect
import Curl
import HTTPDNS

/// A DNS query to one UDP server. It is sent again every half second, until a reply comes or it is
/// cancelled. A `DatagramExchange` owns it.
final class DatagramAttempt {
  private static let resendDelay: Seconds = 0.5

  /// Forms of the query with the same ID and question, which are sent in turn.
  private var messages: [Bytes]
  private let port: Int
  private let context: ExchangeContext
  /// `nil` once it has ended.
  private var completion: ((Result<Reply, LookupError>) -> Void)?
  private var socket: DatagramSocket?
  private var timer: EventLoop.Timer?
  private var watch: EventLoop.Timer?

  private var loop: EventLoop { context.loop }

  init(
    _ messages: [Bytes], port: Int, context: ExchangeContext,
    completion: @escaping (Result<Reply, LookupError>) -> Void
  ) {
    self.messages = messages
    self.port = port
    self.context = context
    self.completion = completion
  }

  func start(at address: IPAddress) {
    guard completion != nil else { return }
    do {
      socket = try DatagramSocket(
        to: address, port: port, interface: context.access.network.interface)
    } catch {
      guard error.meansNoRoute, address.family == .v4 else { return fail(error) }
      return context.dialer.translator.translate(address) { [weak self] mapped in
        if let mapped { self?.start(at: mapped) } else { self?.fail(error) }
      }
    }
    listen()
    send()
  }

  func cancel() {
    timer = nil
    watch = nil
    socket = nil
    completion = nil
  }

  private func send() {
    timer = loop.afterWaiting(Self.resendDelay) { [weak self] in self?.send() }
    let message = messages.removeFirst()
    messages.append(message)
    do {
      try socket?.send(message)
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
    let message = messages[0]
    guard datagram.count >= headerSize, datagram.hasPrefix(message.taking(2)) else { return false }
    let question = message.dropping(headerSize)
    let length = (question.firstIndex(of: 0) ?? 0) + 5
    return datagram[5] == 0
      || datagram.dropping(headerSize).taking(length).equalsIgnoringCase(question.taking(length))
  }

  private func fail(_ error: SystemError) {
    let cause: LookupError = error == .refused ? .refused : .unreachable(error.description)
    timer = loop.soon { [weak self] in self?.finish(.failure(cause)) }
  }

  private func finish(_ reply: Result<Reply, LookupError>) {
    let completion = completion
    cancel()
    completion?(reply)
  }
}
