import Base
import Connect
import Curl
import HTTPDNS

/// A DNS query over UDP. The next server is asked as well when one has failed or has been silent
/// for `raceDelay`, and the first reply wins. A `QueryRun` owns it.
final class DatagramExchange: ResolverExchange {
  private static let raceDelay: Seconds = 0.2

  private let messages: [Bytes]
  private let endpoint: Endpoint
  private let context: ExchangeContext
  private let completion: (ExchangeResult) -> Void
  private var waiting: [Endpoint.Server]
  private var asked: [(address: IPAddress, attempt: DatagramAttempt)] = []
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
    waiting = []
    waiting = context.addressHealth.order(servers.map(\.address).uniqued, of: healthKey)
      .flatMap { address in servers.filter { $0.address == address } }
    timer = context.loop.soon { [weak self] in self?.askNext() }
  }

  func cancel() {
    timer = nil
    for entry in asked { entry.attempt.cancel() }
  }

  private func askNext() {
    timer = nil
    guard !waiting.isEmpty else {
      guard errors.count == asked.count else { return }
      let error = errors.contains(.refused) ? .refused : errors.first
      return finish(ExchangeResult(reply: .failure(error ?? .unreachable("UDP needs an address"))))
    }
    let server = waiting.removeFirst()
    let attempt = DatagramAttempt(messages, port: server.port ?? endpoint.port, context: context) {
      [weak self] in self?.attemptEnded(at: server.address, result: $0)
    }
    asked.append((server.address, attempt))
    if !waiting.isEmpty {
      timer = context.loop.afterWaiting(Self.raceDelay) { [weak self] in self?.askNext() }
    }
    attempt.start(at: server.address)
  }

  private func attemptEnded(at address: IPAddress, result: Result<Reply, LookupError>) {
    if case .failure(let error) = result {
      errors.append(error)
      return askNext()
    }
    let earlier = asked.map(\.address).prefix { $0 != address }
    context.addressHealth.record(failed: Array(earlier), winner: address, of: healthKey)
    finish(ExchangeResult(reply: result, server: address))
  }

  private func finish(_ result: ExchangeResult) {
    cancel()
    completion(result)
  }
}
