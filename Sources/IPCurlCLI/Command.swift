import Base
import Connect
import Curl
import IPDirect
import Warm
import WarmLink

/// The whole program, short of exiting.
package enum Command {
  /// Returns the exit code. `conceal` wipes the argument at a position from the process list.
  package static func run(
    _ arguments: [Bytes], calledAs name: Bytes, environment: Environment, conceal: (Int) -> Void
  )
    -> Int32
  {
    let output = WriteQueues()
    if name == WorkerLaunch.programName,
      let worker = Worker(arguments: arguments, output: output, prepare: prepare)
    {
      worker.run()
      return 0
    }
    let program = Program(calledAs: name)
    var parser = ArgumentParser(for: program)
    do {
      try parser.read(arguments, environment: environment)
      try parser.readFiles()
    } catch {
      // As in curl, -s does not hide what is wrong with the command line itself.
      Console(ConsoleSettings(), of: program, output: output).report(error)
      output.drain()
      return error.code.rawValue
    }
    parser.secretPositions.forEach(conceal)
    return run(parser, environment: environment, output: output, on: nil)
  }

  /// Reads a call of `ipcurl-warm`. One that cannot be read is left to a process of its own, which
  /// says why.
  private static func prepare(_ call: Call, output: WriteQueues) -> PreparedCall? {
    let environment = Environment(entries: call.environment)
    var parser = ArgumentParser(for: Program(calledAs: call.programName))
    // A stream that is read here would be missing if the call is then declined.
    var namesStream = false
    parser.mayRead = { path in
      namesStream = namesStream || path == "-" || FileSystem.status(of: path)?.isRegular != true
      return !namesStream
    }
    guard (try? parser.read(call.arguments, environment: environment)) != nil,
      (try? parser.readFiles()) != nil, !namesStream, case var settled = parser.settings,
      (try? settled.settle { _ in }) != nil,
      WarmRules(settings: settled, environment: environment).allowWorker
    else { return nil }
    let runCall = { [parser] kept in run(parser, environment: environment, output: output, on: kept)
    }
    return (parser.secretPositions, runCall)
  }

  /// `kept` is set in a worker.
  private static func run(
    _ parser: ArgumentParser, environment: Environment, output: WriteQueues,
    on kept: KeptTransports?
  )
    -> Int32
  {
    defer { output.drain() }
    let settings = parser.settings
    let makesRequests =
      settings.infoCommand == nil && settings.proxyMode == nil && !settings.isDryRun
    for operation in settings.operations where makesRequests { operation.createDirectories() }
    let console = Console(
      settings.console, of: settings.program, output: output, isDryRun: settings.isDryRun)
    for warning in parser.warnings {
      console.warn(warning.text, despiteSilence: warning.precedesSilence)
    }
    do {
      return try run(settings, console: console, environment: environment, on: kept)?.code.rawValue
        ?? 0
    } catch {
      console.report(error, despiteSilence: error.code == .usage)
      return error.code.rawValue
    }
  }

  /// Throws what stops the run before any traffic, and returns what went wrong after.
  private static func run(
    _ given: Settings, console: Console, environment: Environment, on kept: KeptTransports?
  )
    throws(Failure) -> Failure?
  {
    var settings = given
    if let infoCommand = settings.infoCommand {
      try console.show(
        try Help.text(for: infoCommand, of: settings.program, environment: environment))
      return nil
    }
    if let mode = settings.proxyMode {
      try ProxyRun(mode, settings: settings, console: console, environment: environment).run()
      return nil
    }
    guard settings.operation.hasURL || (settings.isDryRun && settings.operations.count == 1) else {
      settings.operation.warnings.forEach(console.warn)
      guard settings.mode != .summarize else {
        throw Failure(.usage, "option --summarize: no file was given")
      }
      let mistookJSON =
        settings.operation.diagnostics.mode != .transfer && !settings.operation.body.pieces.isEmpty
      let advice =
        mistookJSON
        ? "--json takes a body, and --report json gives JSON"
        : "see '\(settings.program.rawValue) --help'"
      throw Failure(
        .usage,
        "No URL was given\(settings.operations.count > 1 ? " after --next" : ""); \(advice)"
      )
    }
    try Libcurl.start(tracing: settings.console, warn: console.warn)
    var batches: [Batch] = []
    var urls = 0
    try settings.settle(warn: console.warn)
    var operations = settings.operations
    operations.noteRepeatedFlags()
    for operation in operations {
      batches.append(
        try Batch(
          operation, firstNumber: urls, run: settings, environment: environment, warn: console.warn)
      )
      urls += operation.urls.count
    }
    if settings.isDryRun {
      let client = Client(
        transport: Transport(), environment: environment, log: Log(warn: console.warn))
      try console.show(try DryRun(client: client).describe(batches))
      return nil
    }
    func runSession(on transport: Transport) throws(Failure) -> (owner: AnyObject, result: Failure?)
    {
      let session = try Session(
        batches, settings: settings, transport: transport, console: console,
        environment: environment)
      return (session, session.run())
    }
    guard let kept else {
      let (session, failure) = try runSession(on: Transport(parallelism: settings.transferLimit))
      // The process is about to end, so the session is leaked to save the time of closing
      // connections.
      _ = Unmanaged.passRetained(session)
      return failure
    }
    let defaults = ConnectionDefaults(environment)
    return try kept.use(
      for: batches.map { ConnectionSetup($0.options, trust: $0.trust.options, defaults: defaults) },
      parallelism: settings.transferLimit,
      sendsUnsafeRequest: batches.contains(where: \.sendsUnsafeRequest),
      run: runSession)
  }
}
