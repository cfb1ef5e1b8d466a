import Base
import Curl
import HTTPDNS
import IPDirect
import TLS

/// What one resolver, or a whole chain, said about a name.
struct LookupAnswer {
  var resolver: String?
  var source: AddressSource?
  var addresses: [IPAddress] = []
  var timeToLive: Int?
  var time: Seconds = 0
  var error: String?
  var isBaseline = false
}

extension LookupAnswer {
  fileprivate init(_ resolution: Resolution, _ source: AddressSource) {
    self.init(
      resolver: resolution.resolver, source: source, addresses: resolution.addresses,
      timeToLive: source == .stale ? 0 : resolution.timeToLive)
  }
}

/// Asks about names without making a request. Completions may run before the call returns.
struct NameLookup {
  let engine: Engine
  let options: RequestOptions
  let baseline: Resolver
  private let trust: TrustPolicy

  init(engine: Engine, options: RequestOptions, trust: TrustPolicy, baseline: Resolver?)
    throws(Failure)
  {
    self.engine = engine
    self.options = options
    self.trust = trust
    self.baseline = try Resolver.baseline(baseline)
  }

  /// The addresses that a request would be given.
  func resolve(_ route: Route, completion: @escaping (LookupAnswer) -> Void) {
    let completion = timed(completion)
    switch route {
    case .known(let addresses, let source):
      let usable = addresses.filter { options.network.family ?? $0.family == $0.family }
      completion(
        LookupAnswer(
          source: source, addresses: usable,
          error: usable.isEmpty ? "no address of the family asked for" : nil))
    case .system(let host, _): askSystem(host, completion: completion)
    case .httpdns(let name): resolve(name, completion: completion)
    }
  }

  /// One answer from each resolver and, last, the baseline's. A name that requests keep from the
  /// resolvers is kept from them here too.
  func askEveryone(_ route: Route, completion: @escaping ([LookupAnswer]) -> Void) {
    let host: Bytes
    switch route {
    case .httpdns(let name): host = name.bytes
    case .system(let spelled, nil): host = spelled
    default: return resolve(route) { completion([$0]) }
    }
    let resolvers = options.dns.resolvers.filter { $0 != baseline } + [baseline]
    var answers = [LookupAnswer?](repeating: nil, count: resolvers.count)
    for (index, resolver) in resolvers.enumerated() {
      ask(resolver, about: host) { answer in
        answers[index] = answer
        if !answers.contains(where: { $0 == nil }) { completion(answers.compactMap { $0 }) }
      }
    }
  }

  /// Asks that resolver alone, whatever the caches hold.
  func ask(_ resolver: Resolver, about host: Bytes, completion: @escaping (LookupAnswer) -> Void) {
    let isBaseline = resolver == baseline
    let completion = timed { answer in
      var answer = answer
      answer.resolver = resolver.label
      answer.isBaseline = isBaseline
      answer.error = answer.error.map {
        Bytes($0).removingPrefix("\(resolver.label): ")?.string ?? $0
      }
      completion(answer)
    }
    guard !resolver.isSystem, let name = try? Hostname(host) else {
      return askSystem(host, completion: completion)
    }
    var single = options
    if isBaseline { single.dns = options.dns.asBaseline(resolver) }
    single.dns.resolvers = [resolver]
    single.dns.isDefaultChain = false
    lookUp(name, with: single) { answer, _ in completion(answer) }
  }

  private func resolve(_ name: Hostname, completion: @escaping (LookupAnswer) -> Void) {
    var stale: Resolution?
    switch engine.names(for: options, trust: trust).recall(name) {
    case .addresses(let resolution, let source): return completion(LookupAnswer(resolution, source))
    case .denied(let cause): return fallBack(name, because: cause, completion: completion)
    case .stale(let resolution, _): stale = resolution
    case .nothing: break
    }
    lookUp(name, with: options) { answer, isOutage in
      guard let cause = answer.error else { return completion(answer) }
      guard let stale, isOutage else {
        return fallBack(name, because: cause, completion: completion)
      }
      engine.log.warn("using a stale answer for \(name) (\(cause))")
      completion(LookupAnswer(stale, .stale))
    }
  }

  private func fallBack(
    _ name: Hostname, because cause: String, completion: @escaping (LookupAnswer) -> Void
  ) {
    guard options.dns.fallsBack else { return completion(LookupAnswer(error: cause)) }
    askSystem(name.bytes) { answer in
      if let error = answer.error {
        return completion(LookupAnswer(error: "\(cause); system DNS: \(error)"))
      }
      engine.log.warn("falling back to system DNS for \(name) (\(cause))")
      completion(LookupAnswer(resolver: "system", source: .fallback, addresses: answer.addresses))
    }
  }

  private func lookUp(
    _ name: Hostname, with options: RequestOptions,
    completion: @escaping (LookupAnswer, _ isOutage: Bool) -> Void
  ) {
    engine.names(for: options, trust: trust).lookUp(name) { update in
      switch update {
      case .addresses(let resolution, let source, let isComplete):
        if isComplete { completion(LookupAnswer(resolution, source), false) }
      case .none(let reason):
        completion(LookupAnswer(error: reason.causes.joined(separator: "; ")), reason.isOutage)
      }
    }
  }

  private func askSystem(_ host: Bytes, completion: @escaping (LookupAnswer) -> Void) {
    var pending: ((LookupAnswer) -> Void)? = completion
    func end(addresses: [IPAddress] = [], error: String? = nil) {
      let completion = pending
      pending = nil
      completion?(
        LookupAnswer(
          resolver: "system", source: error == nil ? .system : nil, addresses: addresses,
          error: error))
    }
    let timer = engine.loop.after(options.dns.timeout) { end(error: "timed out") }
    engine.system.lookUp(host, family: options.network.family) { [loop = engine.loop] outcome in
      loop.cancel(timer)
      switch outcome {
      case .success(let addresses): end(addresses: addresses)
      case .failure(let failure): end(error: failure.message)
      }
    }
  }

  private func timed(_ completion: @escaping (LookupAnswer) -> Void) -> (LookupAnswer) -> Void {
    let started = Clock.now
    return { answer in
      var answer = answer
      answer.time = Clock.now - started
      completion(answer)
    }
  }
}
