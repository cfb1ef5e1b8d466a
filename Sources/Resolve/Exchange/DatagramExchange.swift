import Base
import Connect
import Curl
import HTTPDNS

/// A DNS query over UDP. It is sent again every half second. The next server is asked as well when one has
/// failed or has been silent for `raceDelay`, and the first reply wins. A `QueryRun` owns it.
final class DatagramExchange: ResolverExchange {
  /// The query at one server. To release it ends it.
  private final class Attempt {
    let server: Endpoint.Server
    var socket: DatagramSocket?
    var resend: EventLoop.Timer?
    var watch: EventLoop.Timer?

    init(at server: Endpoint.Server) { self.server = server }
  }

  private static let raceDelay: Seconds = 0.2
  private static let resendDelay: Seconds = 0.5

  /// Forms of the query with the same ID and question, which are sent in turn.
  private let messages: [Bytes]
  private let endpoint: Endpoint
  private let context: ExchangeContext
  private let completion: (ExchangeResult) -> Void
  private var waiting: [Endpoint.Server] = []
  private var asked: [IPAddress] = []
  private var attempts: [Attempt] = []
  private var errors: [LookupError] = []
  private var timer: EventLoop.Timer?

  /// The name under which the health of its addresses is kept.
  private var healthKey: Bytes { "udp \(endpoint.host):\(endpoint.port)" }

  init(
    messages: [Bytes], to endpoint: Endpoint, context: ExchangeContext,
    completion: @escaping (ExchangeResult) -> Void
  ) {
    self.messages = messages
    self.endpoint = endpoint
    self.context = context
    self.completion = completion
    let named = IPAddress(Bytes(endpoint.host)).map { [Endpoint.Server(address: $0)] } ?? []
    let servers = endpoint.servers.isEmpty ? named : endpoint.servers
    waiting = context.addressHealth.order(servers.map(\.address).uniqued, of: healthKey)
      .flatMap { address in servers.filter { $0.address == address } }
    timer = context.loop.soon { [weak self] in self?.askNext() }
  }

  func cancel() {
    timer = nil
    attempts = []
  }

  private func askNext() {
    guard !waiting.isEmpty else {
      guard attempts.isEmpty else { return }
      let error = errors.contains(.refused) ? .refused : errors.first
      return completion(
        ExchangeResult(reply: .failure(error ?? .unreachable("UDP needs an address"))))
    }
    let attempt = Attempt(at: waiting.removeFirst())
    attempts.append(attempt)
    asked.append(attempt.server.address)
    timer = context.loop.afterRunning(Self.raceDelay) { [weak self] in self?.askNext() }
    start(attempt, at: attempt.server.address)
  }

  private func start(_ attempt: Attempt, at address: IPAddress) {
    do {
      attempt.socket = try DatagramSocket(
        to: address, port: attempt.server.port ?? endpoint.port,
        interface: context.access.network.interface)
    } catch {
      guard error.meansNoRoute, address.family == .v4 else { return fail(attempt, error) }
      return context.dialer.translator.translate(address) { [weak self, weak attempt] mapped in
        guard let self, let attempt else { return }
        if let mapped { start(attempt, at: mapped) } else { fail(attempt, error) }
      }
    }
    listen(for: attempt)
    send(attempt, count: 0)
  }

  private func send(_ attempt: Attempt, count: Int) {
    attempt.resend = context.loop.afterRunning(Self.resendDelay) { [weak self, unowned attempt] in
      self?.send(attempt, count: count + 1)
    }
    do {
      try attempt.socket?.send(messages[count % messages.count])
    } catch {
      fail(attempt, error)
    }
  }

  private func listen(for attempt: Attempt) {
    guard let socket = attempt.socket else { return }
    attempt.watch = context.loop.whenReadable(socket.file.descriptor) {
      [weak self, unowned attempt] in
      self?.receive(for: attempt)
    }
  }

  private func receive(for attempt: Attempt) {
    do {
      // A datagram with another ID or question is ignored, because the real reply may still follow.
      guard let datagram = try attempt.socket?.receive(), echoesQuery(datagram) else {
        return listen(for: attempt)
      }
      let winner = attempt.server.address
      context.addressHealth.record(
        failed: Array(asked.prefix { $0 != winner }), winner: winner, of: healthKey)
      cancel()
      completion(ExchangeResult(reply: .success(Reply(body: datagram)), server: winner))
    } catch {
      fail(attempt, error)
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

  private func fail(_ attempt: Attempt, _ error: SystemError) {
    errors.append(error == .refused ? .refused : .unreachable(error.description))
    attempts.removeAll { $0 === attempt }
    timer = context.loop.soon { [weak self] in self?.askNext() }
  }
}
