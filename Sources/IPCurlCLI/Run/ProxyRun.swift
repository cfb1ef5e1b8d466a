import Base
import Connect
import Curl
import ProxyServer

/// Runs `--exec` or `--serve-proxy`.
///
/// Under `--exec` this process becomes the command, so its streams, terminal, signals and exit status
/// need no passing on. The proxy runs in a detached copy, which ends when the command does.
struct ProxyRun {
  private let mode: Settings.ProxyMode
  private let settings: Settings
  private let console: Console
  private let environment: Environment
  private let proxySettings: ProxySettings

  init(_ mode: Settings.ProxyMode, settings: Settings, console: Console, environment: Environment)
    throws(Failure)
  {
    self.mode = mode
    self.settings = settings
    self.console = console
    self.environment = environment
    try Libcurl.start(tracing: settings.console, warn: console.warn)
    guard !settings.operations.contains(where: \.hasURL) else {
      throw Failure(.usage, "option \(mode.flag): it takes no URL of its own")
    }
    var settled = settings
    try settled.settle(warn: console.warn)
    var operation = settled.operation
    operation.warnings.forEach(console.warn)
    // A typed flag that the proxy does not use must not ask for a password or a file.
    operation.request.credentials.login = nil
    operation.request.tls = TLSOptions()
    let options = try operation.requestOptions(
      for: settings, isJSON: false, environment: environment, warn: console.warn)
    proxySettings = try ProxySettings(
      options: options, trust: operation.trust, proxyHeaders: operation.proxyHeaders,
      environment: environment)
  }

  func run() throws(Failure) {
    guard !settings.isDryRun else { return try describe() }
    switch mode {
    case .serve(let port): try serve(on: port)
    case .exec(let command): try execute(command)
    }
  }

  private func describe() throws(Failure) {
    let plan =
      switch mode {
      case .serve(let port): "serve a proxy on 127.0.0.1 port \(port)"
      // Its arguments may hold secrets.
      case .exec(let command): "run \(command.first ?? "") with a private proxy"
      }
    let lines = DryRun.describe(proxySettings.dns) + ["", plan]
    try console.show(lines.map { $0.printable + "\n" }.joined())
  }

  private func makeServer(port: UInt16, login: Bytes?) throws(Failure) -> ProxyServer {
    let trace = try Tracer(settings.console, console: console)?.record
    return try ProxyServer(
      port: port, login: login, settings: proxySettings,
      makeLog: { Log(warn: console.warn, trace: trace) }, onFailure: { console.report($0) })
  }

  /// Ctrl-C or SIGTERM is its normal end.
  private func serve(on port: UInt16) throws(Failure) {
    let server = try makeServer(port: port, login: nil)
    Signals.catchInterrupts()
    try console.show("\(server.url)\n")
    try server.run(writing: console.output, whileAlive: nil)
    console.output.drain()
    Signals.forgetInterruption()
  }

  private func execute(_ command: [Bytes]) throws(Failure) {
    guard let password = Bytes(randomCount: 16)?.hex else {
      throw Failure(.outOfMemory, "Cannot make a password for the proxy")
    }
    console.output.drain()
    try Failure.prefixing(
      "Cannot start the command", code: .cannotRunCommand
    ) { try Process.leaveInitBehind() }
    let server = try makeServer(port: 0, login: "ipcurl:\(password)")
    let original = ProcessWatch()
    console.output.drain()
    let isCopy = try Failure.prefixing("Cannot start the proxy", code: .cannotRunCommand) {
      try Process.forkDetached()
    }
    guard !isCopy else { return try serveInCopy(server, whileAlive: original) }
    let variables = environment.underExec(proxy: server.url, network: proxySettings.network)
    let error = Process.replace(with: command.first ?? "", words: command, environment: variables)
    throw Failure(
      error == .missing ? .commandNotFound : .cannotRunCommand,
      "Cannot run '\(command.first ?? "")'", because: error)
  }

  private func serveInCopy(_ server: ProxyServer, whileAlive original: ProcessWatch) throws(Failure)
  {
    var streams = [console.file, .standardError]
    if case .dump("-", _) = settings.console.trace { streams.append(.standardOutput) }
    Process.releaseInheritedDescriptors(keeping: streams)
    try server.run(writing: console.output, whileAlive: original)
  }
}
