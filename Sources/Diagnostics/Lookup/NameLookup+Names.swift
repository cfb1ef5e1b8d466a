import Base
import Curl
import HTTPDNS
import IPDirect

extension NameLookup {
  /// Looks up many names at once, and ends the engine. A URL stands for its host.
  func lookUp(_ names: [Bytes], asksAll: Bool, status: StatusLine) -> [LookupReport] {
    defer { engine.finish() }
    let reports: [LookupReport?]? = try? engine.loop.runBatch(
      of: names.count, progress: { status.show("Looking up", done: $0, of: names.count) },
      start: { index, completion in lookUp(names[index], asksAll: asksAll, completion: completion) }
    )
    return reports?.compactMap { $0 } ?? []
  }

  private func lookUp(_ typed: Bytes, asksAll: Bool, completion: @escaping (LookupReport) -> Void) {
    let host = typed.includes("://") ? (try? URL(typed))?.host ?? typed : typed
    var report = LookupReport(name: host.string)
    let route: Route
    do {
      route = try engine.route(toHost: host, dns: options.dns)
    } catch {
      let cause = Bytes(error.message).removingPrefix("Could not resolve host: ")?.string
      report.answers = [LookupAnswer(error: cause ?? error.message)]
      return completion(report)
    }
    func end(_ answers: [LookupAnswer]) {
      report.answers = answers
      completion(report)
    }
    guard asksAll else { return resolve(route) { end([$0]) } }
    report.reasonForSystem = route.reasonResolversAreSkipped
    askEveryone(route, completion: end)
  }
}
