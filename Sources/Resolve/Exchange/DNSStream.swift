import Base
import CCurl
import Connect
import Curl
import HTTPDNS

/// One connection for DNS over TCP or TLS, with several queries under way at once (RFC 7766).
///
/// Replies may come in any order, and are matched by their ID. So it gives each query an ID of its
/// own, and puts the query's back into the reply. A `StreamPool` owns it.
final class DNSStream: ResolverConnectionUser {
  /// How many replies it has carried.
  private(set) var replies = 0
  /// When it was opened, or last carried a reply, or ceased to be idle; on `listeningTime`.
  private(set) var silentSince: Seconds

  /// When it was last given a query or carried a reply, on `Clock.now`.
  private(set) var lastUsed = Clock.now

  private weak var pool: StreamPool?
  private let loop: EventLoop
  private let connection: ResolverConnection
  /// Set once the connection is open.
  private var handle: EasyHandle?
  private var unsent: [StreamQuery] = []
  private var sent: [UInt16: StreamQuery] = [:]
  /// The IDs of cancelled queries, whose replies may still come.
  private var cancelled: Set<UInt16> = []
  private var lastID = UInt16.random(in: 0...UInt16.max)
  private var received = Bytes()
  private var watch: EventLoop.Timer?
  private var sending: EventLoop.Timer?

  init(to endpoint: Endpoint, of resolver: Resolver, context: ExchangeContext, in pool: StreamPool)
  {
    self.pool = pool
    loop = context.loop
    silentSince = loop.listeningTime
    connection = ResolverConnection(to: endpoint, of: resolver, context: context)
    connection.open(target: "/", for: self)
  }

  /// How many queries it has been given and has not answered.
  var load: Int { unsent.count + sent.count }
  var isConnected: Bool { handle != nil }
  var server: IPAddress? { connection.server }

  func add(_ query: StreamQuery) {
    if isConnected, load == 0, cancelled.isEmpty { silentSince = loop.listeningTime }
    lastUsed = Clock.now
    unsent.append(query)
    guard isConnected, sending == nil else { return }
    sending = loop.soon { [weak self] in self?.send() }
  }

  /// Returns whether the query was one of its own.
  func remove(_ query: StreamQuery) -> Bool {
    if let index = unsent.firstIndex(where: { $0 === query }) {
      unsent.remove(at: index)
    } else if let id = sent.first(where: { $0.value === query })?.key {
      sent[id] = nil
      cancelled.insert(id)
    } else {
      return false
    }
    return true
  }

  func close() {
    watch = nil
    sending = nil
    connection.close()
    handle = nil
    unsent = []
    sent = [:]
  }

  // MARK: Connecting

  func makeHandle(for destination: Destination) throws(Failure) -> ConfiguredHandle {
    let handle = try connection.makeHandle(for: destination)
    try handle.apply([
      CurlOption(CURLOPT_CONNECT_ONLY, true), CurlOption(CURLOPT_SSL_ENABLE_ALPN, false),
      CurlOption(CURLOPT_HTTPPROXYTUNNEL, true),
    ])
    return (handle, nil)
  }

  func connectFailed(_ error: LookupError) { fail(error) }

  /// libcurl's part ends once the connection is open.
  func transferEnded(on attempt: Attempt, failure: Failure?) {
    if let failure { return fail(.unreachable(failure.message)) }
    handle = attempt.handle
    send()
  }

  // MARK: Messages

  /// Each message follows its length, and is written on its own. Of several in one TLS record,
  /// dnsdist 1.7 can leave the last ones unread.
  private func send() {
    sending = nil
    do throws(Failure) {
      while let query = unsent.first {
        repeat { lastID &+= 1 } while sent[lastID] != nil
        cancelled.remove(lastID)
        sent[lastID] = unsent.removeFirst()
        try handle?.send(Bytes(words: query.message.count, Int(lastID)) + query.message.dropping(2))
      }
      receive()
    } catch {
      // The server may have sent replies before it closed the connection.
      receive()
      if isConnected { fail(.unreachable(error.message)) }
    }
  }

  private func receive() {
    watch = nil
    do throws(Failure) {
      while let more = try handle?.receive() {
        guard !more.isEmpty else { return fail(.malformed("the connection closed early")) }
        received += more
        while isConnected, let reply = takeMessage() { deliver(reply) }
      }
    } catch {
      return fail(.unreachable(error.message))
    }
    // An idle stream is not watched. If the server closes it, the next query finds that out.
    guard let handle, !sent.isEmpty else { return }
    watch = loop.whenReadable(handle.socket) { [weak self] in self?.receive() }
  }

  private func takeMessage() -> Bytes? {
    guard received.count >= 2 else { return nil }
    let end = 2 + received.word(at: 0)
    guard received.count >= end else { return nil }
    defer { received = received.dropping(end) }
    return received.slice(2..<end)
  }

  private func deliver(_ reply: Bytes) {
    guard reply.count >= 2 else { return fail(.malformed("too short for a DNS message")) }
    let id = UInt16(reply.word(at: 0))
    let query = sent.removeValue(forKey: id)
    guard query != nil || cancelled.remove(id) != nil else { return fail(.otherQuestion) }
    replies += 1
    lastUsed = Clock.now
    silentSince = loop.listeningTime
    guard let query else { return }
    let restored = Reply(body: query.message.taking(2) + reply.dropping(2))
    query.finish(ExchangeResult(reply: .success(restored), server: server))
  }

  private func fail(_ error: LookupError) {
    pool?.stream(self, failedWith: error, unanswered: Array(sent.values) + unsent)
  }
}
