import Base
import Connect
import HTTPDNS

/// One question to one resolver. At a network resolver it waits for its turn, and then sends the
/// provider's queries together. A `ChainLookup` owns it.
final class ResolverCall {
  private let resolver: Resolver
  private unowned let names: NameService
  private let question: Question
  private let log: Log
  private var place: (channel: ResolverChannel, ticket: QueryQueue.Ticket)?
  private var queries: [NetworkQuery] = []
  private var pendingQueries = 1
  private var firstError: LookupError?
  private var answered: (([Answer]) -> Void)?
  private var ended: ((LookupError?) -> Void)?

  init(to resolver: Resolver, question: Question, names: NameService, log: Log) {
    self.resolver = resolver
    self.question = question
    self.names = names
    self.log = log
  }

  /// `nil` unless it is or was behind other lookups.
  var wait: QueryQueue.Wait? { place.flatMap { $0.channel.wait(of: $0.ticket) } }

  /// `answered` runs for each query that succeeds, and `ended` once after the last query.
  func start(answered: @escaping ([Answer]) -> Void, ended: @escaping (LookupError?) -> Void) {
    self.answered = answered
    self.ended = ended
    switch resolver.kind {
    case .hosts(let file):
      let answers = question.answers(from: file.addresses(of: question.name))
      names.loop.post { [weak self] in self?.queryEnded(.success(answers)) }
    case .system:
      let family = question.families.count == 1 ? question.families.first : nil
      names.system.lookUp(
        question.name.bytes, family: family, skipsEtcHosts: names.options.skipsEtcHosts
      ) {
        [weak self, question] in
        self?.queryEnded(.success(question.answers(from: (try? $0.get()) ?? [])))
      }
    case .network(let provider): enterQueue(of: names.channel(to: resolver, provider: provider))
    }
  }

  func cancel() {
    for query in queries { query.cancel() }
    queries = []
    answered = nil
    ended = nil
    if let (channel, ticket) = place.take() { channel.leave(ticket) }
  }

  private func enterQueue(of channel: ResolverChannel) {
    do {
      pendingQueries = try channel.provider.queries(for: question, time: Int(Clock.wall)).count
    } catch {
      return names.loop.post { [weak self] in self?.queryEnded(.failure(error)) }
    }
    let entry = channel.enter(queries: pendingQueries) { [weak self] in self?.send() }
    place = (channel, entry.ticket)
    if entry.isAdmitted { send() }
  }

  private func send() {
    guard let (channel, ticket) = place else { return }
    queries = (0..<pendingQueries).map {
      NetworkQuery($0, of: question, on: channel, ticket: ticket, log: log)
    }
    for query in queries { query.start { [weak self] in self?.queryEnded($0) } }
  }

  private func queryEnded(_ result: Result<[Answer], LookupError>) {
    pendingQueries -= 1
    if let (channel, ticket) = place { channel.queryEnded(of: ticket) }
    switch result {
    case .success(let new): answered?(new)
    case .failure(let error): firstError = firstError ?? error
    }
    guard pendingQueries == 0, let ended else { return }
    cancel()
    ended(firstError)
  }
}
