import Base
import Diagnostics
import IPDirect

/// Runs an operation under `--lookup`, `--compare` or `--probe`, which make engines of their own.
struct DiagnosticRun {
  let batch: Batch
  let reporter: Reporter
  /// The engine of the ordinary transfers, whose cookies apply here too.
  let base: Engine

  func run(onFailure: (Failure) -> Void) {
    let diagnostics = batch.operation.diagnostics
    // Not an error, since many config files set it for every transfer.
    if batch.operation.output.writeOut != nil {
      base.log.warn(
        "--write-out is not used by --\(diagnostics.mode.rawValue); --report json has the figures")
    }
    do throws(Failure) {
      try base.load(batch.operation)
      var names: [Bytes] = []
      while !Signals.wasInterrupted, let target = try batch.nextTarget() {
        let makeRequest = { () throws(Failure) in try batch.request(for: target) }
        do throws(Failure) {
          switch diagnostics.mode {
          case .compare:
            try reporter.compare(
              makeRequest: makeRequest, diagnostics: diagnostics, retry: batch.operation.retry,
              makeEngine: makeEngine,
              log: base.log)
          case .probe:
            try reporter.probe(
              makeRequest: makeRequest, diagnostics: diagnostics, retry: batch.operation.retry,
              makeEngine: makeEngine,
              log: base.log)
          default: names.append(target.url.text)
          }
        } catch {
          onFailure(error)
        }
        guard names.count <= 100_000 else {
          throw Failure(.usage, "--lookup takes at most 100,000 names")
        }
      }
      guard diagnostics.mode == .lookup else { return }
      try reporter.lookUp(
        names, options: batch.options, trust: batch.trust, diagnostics: diagnostics,
        makeEngine: makeEngine, log: base.log)
    } catch {
      onFailure(error)
    }
  }

  private func makeEngine(_ log: Log) throws(Failure) -> Engine {
    let engine = Engine(
      environment: base.environment, log: log, usesHSTS: batch.operation.hstsFile != nil)

    if batch.options.usesCookies {
      try engine.cookies.load(text: base.cookies.lines.joined(by: "\n"))
    }
    if let path = batch.operation.hstsFile { try engine.hsts?.load(path) }
    return engine
  }
}
