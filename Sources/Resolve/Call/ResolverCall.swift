import Base
import Connect
import Curl
import HTTPDNS

/// One question to one resolver. At a network resolver it waits for its turn, and then sends the
/// provider's queries together. A `ChainLookup` owns it.
final class ResolverCall {
  /// What is asked.
  enum Target {
    case hostsFile(HostsFile)
    case system(SystemLookups, skipsEtcHosts: Bool)
    case network(ResolverChannel)
  }

  private let target: Target
  private let question: Question
  private let loop: EventLoop
  private let log: Log
  private var ticket: QueryQueue.Ticket?
  private var queries: [NetworkQuery] = []
  private var pendingQueries = 1
  private var firstError: LookupError?
  private var answered: (([Answer]) -> Void)?
  private var ended: ((LookupError?) -> Void)?

  init(to target: Target, question: Question, loop: EventLoop, log: Log) {
    self.target = target
    self.question = question
    self.loop = loop
    self.log = log
  }

  /// `nil` unless it is or was behind other lookups.
  var wait: QueryQueue.Wait? {
    guard case .network(let channel) = target, let ticket else { return nil }
    return channel.wait(of: ticket)
  }

  /// `answered` runs for each query that succeeds, and `ended` once after the last query.
  func start(
    answered: @escaping ([Answer]) -> Void,
    ended: @escaping (LookupError?) -> Void
  ) {
    self.answered = answered
    self.ended = ended
    switch target {
    case .hostsFile(let file):
      let answers = question.answers(from: file.addresses(of: question.name))
      loop.post { [weak self] in self?.queryEnded(.success(answers)) }
    case .system(let system, let skipsEtcHosts):
      let family = question.families.count == 1 ? question.families.first : nil
      system.lookUp(question.name.bytes, family: family, skipsEtcHosts: skipsEtcHosts) {
        [weak self, question] in
        self?.queryEnded(.success(question.answers(from: (try? $0.get()) ?? [])))
      }
    case .network(let channel): enterQueue(of: channel)
    }
  }

  func cancel() {
    for query in queries { query.cancel() }
    queries = []
    answered = nil
    ended = nil
    if case .network(let channel) = target, let ticket { channel.leave(ticket) }
    ticket = nil
  }

  private func enterQueue(of channel: ResolverChannel) {
    do {
      pendingQueries = try channel.provider.queries(for: question, time: Int(Clock.wall)).count
    } catch {
      return loop.post { [weak self] in self?.queryEnded(.failure(error)) }
    }
    let place = channel.enter(queries: pendingQueries) { [weak self] in self?.send(on: channel) }
    ticket = place.ticket
    if place.isAdmitted { send(on: channel) }
  }

  private func send(on channel: ResolverChannel) {
    guard let ticket else { return }
    queries = (0..<pendingQueries).map {
      NetworkQuery($0, of: question, on: channel, ticket: ticket, log: log)
    }
    for query in queries { query.start { [weak self] in self?.queryEnded($0) } }
  }

  private func queryEnded(_ result: Result<[Answer], LookupError>) {
    pendingQueries -= 1
    if case .network(let channel) = target, let ticket { channel.queryEnded(of: ticket) }
    switch result {
    case .success(let new): answered?(new)
    case .failure(let error): firstError = firstError ?? error
    }
    guard pendingQueries == 0, let ended else { return }
    cancel()
    ended(firstError)
  }
}
