import Base
import Connect
import Diagnostics
import IPDirect

/// Runs an operation under `--lookup`, `--compare` or `--probe`.
struct DiagnosticRun {
  private static let nameLimit = 100_000

  let batch: Batch
  let reporter: Reporter
  /// The client of the ordinary transfers, whose cookies apply here too.
  let client: Client

  /// A URL that fails does not keep the later ones from being tried.
  func run(onFailure: (Failure) -> Void) {
    let mode = batch.operation.diagnostics.mode
    // This is only a warning, because many scripts set it for every call.
    if batch.operation.output.writeOut != nil {
      client.log.warn(
        "--write-out is not used by --\(mode.rawValue); --report json has the figures")
    }
    let context = DiagnosticContext(
      options: batch.operation.diagnostics, retry: batch.operation.retry, reporter: reporter,
      log: client.log, makeClient: makeClient)
    do throws(Failure) {
      try client.loadFiles(of: batch.operation)
      guard mode != .lookup else { return try lookUp(context) }
      while !Signals.wasInterrupted, let target = try batch.nextTarget() {
        do throws(Failure) {
          let run = mode == .compare ? CompareCommand.run : ProbeCommand.run
          try run(context) { () throws(Failure) in try batch.request(for: target) }
        } catch {
          onFailure(error)
        }
      }
    } catch {
      onFailure(error)
    }
  }

  private func lookUp(_ context: DiagnosticContext) throws(Failure) {
    var names: [Bytes] = []
    while !Signals.wasInterrupted, let target = try batch.nextTarget() {
      names.append(target.url.text)
      guard names.count <= Self.nameLimit else {
        throw Failure(.usage, "--lookup takes at most 100,000 names")
      }
    }
    try LookupCommand(context, options: batch.options, trust: batch.trust.options).run(names: names)
  }

  private func makeClient(on transport: Transport, log: Log) throws(Failure) -> Client {
    let hstsFile = batch.operation.hstsFile
    let new = Client(
      transport: transport, environment: client.environment, log: log, usesHSTS: hstsFile != nil)
    if batch.options.usesCookies {
      try new.cookies.load(text: client.cookies.lines.joined(by: "\n"))
    }
    if let hstsFile { try new.hsts?.load(hstsFile) }
    return new
  }
}
