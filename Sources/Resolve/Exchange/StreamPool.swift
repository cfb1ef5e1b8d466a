import Base
import HTTPDNS

/// A query over TCP or TLS. A `QueryRun` owns it.
final class StreamQuery: ResolverExchange {
  let message: Bytes
  fileprivate weak var pool: StreamPool?
  /// `nil` once it has ended.
  fileprivate var completion: ((ExchangeResult) -> Void)?

  fileprivate init(_ message: Bytes, completion: @escaping (ExchangeResult) -> Void) {
    self.message = message
    self.completion = completion
  }

  func cancel() {
    guard completion != nil else { return }
    completion = nil
    pool?.remove(self)
  }

  func finish(_ result: ExchangeResult) { completion.take()?(result) }
}

/// Spreads the queries to one endpoint over a few `DNSStream`s, and keeps those open for later
/// ones. A server may close a connection at any time, and its queries then go to another. A
/// `ResolverChannel` owns it.
final class StreamPool {
  static let streamLimit = 3
  /// With this many queries under way on each stream, another is opened.
  static let pipelineLimit = 16
  /// A stream is given up if it has been silent for this long when its last query is cancelled.
  private static let silenceLimit: Seconds = 1

  /// A stream is not reused after this long without a query. A firewall may have dropped it
  /// silently, which would look like an outage.
  private static let idleLimit: Seconds = 1

  private let endpoint: Endpoint
  private let resolver: Resolver
  private let context: ExchangeContext
  private var streams: [DNSStream] = []
  /// False once the server has closed a connection on several queries, after one reply at most.
  private var pipelines = true

  init(to endpoint: Endpoint, of resolver: Resolver, context: ExchangeContext) {
    self.endpoint = endpoint
    self.resolver = resolver
    self.context = context
  }

  func send(_ message: Bytes, completion: @escaping (ExchangeResult) -> Void) -> StreamQuery {
    let query = StreamQuery(message, completion: completion)
    query.pool = self
    leastBusyStream().add(query)
    return query
  }

  /// Gives up the connections that are not open yet, which records the addresses that were silent.
  func stopConnecting() {
    for stream in streams where !stream.isConnected { close(stream) }
  }

  func closeStreams() { streams.forEach(close) }

  fileprivate func remove(_ query: StreamQuery) {
    guard let stream = streams.first(where: { $0.remove(query) }) else { return }
    let isSilent = context.loop.listeningTime - stream.silentSince > Self.silenceLimit
    if stream.load == 0, isSilent { close(stream) }
  }

  /// The `QueryQueue` limits the queries, so none has to wait here.
  private func leastBusyStream() -> DNSStream {
    for stream in streams where stream.load == 0 && Clock.now - stream.lastUsed > Self.idleLimit {
      close(stream)
    }
    let limit = pipelines ? Self.pipelineLimit : 1
    let least = streams.min { $0.load < $1.load }
    if let least, least.load < limit || (pipelines && streams.count >= Self.streamLimit) {
      return least
    }
    let new = DNSStream(to: endpoint, of: resolver, context: context, in: self)
    streams.append(new)
    return new
  }

  private func close(_ stream: DNSStream) {
    stream.close()
    streams.removeAll { $0 === stream }
  }

  /// Queries are sent again only after some progress, or once without pipelining, so the tries end.
  func stream(_ stream: DNSStream, failedWith error: LookupError, unanswered: [StreamQuery]) {
    let result = ExchangeResult(reply: .failure(error), server: stream.server)
    let carriedSeveral = stream.isConnected && stream.replies + unanswered.count > 1
    if carriedSeveral, stream.replies <= 1 { pipelines = false }
    close(stream)
    if stream.replies > 0 || carriedSeveral {
      for query in unanswered { leastBusyStream().add(query) }
    } else {
      for query in unanswered { query.finish(result) }
    }
  }
}
