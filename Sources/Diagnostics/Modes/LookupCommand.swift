import Base
import Connect
import Curl
import IPDirect
import TLS

/// Runs `--lookup`: it looks up many names at once, and reports their addresses.
package struct LookupCommand {
  private let context: DiagnosticContext
  private let options: RequestOptions
  private let trust: TrustOptions

  package init(_ context: DiagnosticContext, options: RequestOptions, trust: TrustOptions) {
    self.context = context
    var options = options
    // A lookup is all that there is to limit.
    options.dns.timeout = min(
      options.dns.timeout, options.connectTimeout ?? .infinity, options.maxTime ?? .infinity)
    self.options = options
    self.trust = trust
  }

  /// A URL stands for its host. Throws if a name has no address.
  package func run(names: [Bytes]) throws(Failure) {
    let status = context.makeStatusLine()
    let log = Log(
      warn: { text in
        status.clear()
        context.log.warn(text)
      }, trace: context.log.trace)
    let client = try context.makeClient(Transport(parallelism: EventLoop.batchWidth), log)
    let lookup = NameLookup(
      client: client, options: options, trust: trust, diagnostics: context.options)
    let time = Clock.wall
    let results: [LookupResult] = try client.loop.runBatch(
      of: names.count, pacer: context.pacer,
      isLast: { [context] in context.failsEarly && $0.cause != nil },
      progress: { status.show("Looking up", done: $0, of: names.count) },
      start: { index, completion in lookUp(names[index], with: lookup, completion: completion) }
    ).compactMap { $0 }
    status.clear()
    // The report comes first, because under --allow-expired the new answers are waited for.
    context.reporter.report(ReportRecord(content: .lookups(results), time: time))
    client.finish()
    try context.conclude(
      results.failure ?? (context.reporter.writesHosts ? results.failureOfResolvers : nil))
  }

  private func lookUp(
    _ typed: Bytes, with lookup: NameLookup, completion: @escaping (LookupResult) -> Void
  ) {
    let host = typed.includes("://") ? (try? URL(typed))?.host ?? typed : typed
    let name = host.maskingSecrets.string
    do {
      let route = try lookup.client.router.route(toHost: host, dns: options.dns)
      guard context.options.asksAll else {
        return lookup.resolve(route) { completion(LookupResult(name: name, answers: $0)) }
      }
      lookup.askEveryone(route) { answers in
        let reason = route.reasonResolversAreSkipped
        completion(LookupResult(name: name, answers: answers, reasonForSystem: reason))
      }
    } catch {
      completion(LookupResult(name: name, answers: [LookupAnswer(error: error.message)]))
    }
  }
}
