import Base
import Diagnostics

/// All that the command line and the config files say. `ArgumentParser` fills it through the option
/// table, and nothing has been contacted yet.
struct Settings {
  /// A command that prints information and makes no transfer.
  enum InfoCommand {
    case help(topic: Bytes?)
    case manual, version
    case generate(Bytes)
    /// `--dump-ca-embed`.
    case embeddedAuthorities
  }

  /// A way to be a proxy for other programs, in place of making transfers.
  enum ProxyMode {
    case exec(command: [Bytes])
    case serve(port: UInt16)

    var flag: String { if case .exec = self { "--exec" } else { "--serve-proxy" } }
  }

  /// Where flags are being read from. The resolvers of one replace those of the one before.
  enum Layer {
    case curlrc, config, environment, commandLine

    /// A file that is read without being named.
    var isDefault: Bool { self == .curlrc || self == .config }
  }

  /// Which connections a libcurl option reaches.
  enum Scope {
    /// Every hop.
    case request
    /// The handshake with every server, and with no resolver. libcurl applies a few of these to an
    /// HTTPS proxy too.
    case tls
    /// Every connection through a proxy, those to resolvers too.
    case proxy
  }

  var program = Program.ipcurl
  var infoCommand: InfoCommand?
  private(set) var proxyMode: ProxyMode?
  /// The flag that is being applied.
  var current: Flag?
  var console = ConsoleSettings()
  var variables = Variables()
  var isDryRun = false
  var failsEarly = false
  var isParallel = false
  var parallelLimit = 50
  /// The most connections to one origin.
  var hostLimit: Int?
  var waitsToMultiplex = true
  /// The least time between the starts of two transfers.
  var interval: Seconds?
  var reports = ReportSettings()
  /// The layer that the report files came from.
  private var reportLayer: Layer?
  /// The part of the command line since the last `--next`.
  var operation = Operation()
  private(set) var earlierOperations: [Operation] = []

  var operations: [Operation] { earlierOperations + [operation] }

  var layer: Layer { current?.layer ?? .commandLine }

  var mode: DiagnosticOptions.Mode { operation.diagnostics.mode }

  var isDownloading: Bool { operation.output.isDownload && operation.diagnostics.isOrdinary }

  /// The most transfers that run at once.
  var transferLimit: Int { isParallel ? parallelLimit : 1 }

  mutating func choose(_ mode: ProxyMode) throws(Failure) {
    guard proxyMode?.flag ?? mode.flag == mode.flag else {
      throw Failure(.usage, "--exec and --serve-proxy exclude each other")
    }
    proxyMode = mode
  }

  mutating func startNextOperation() {
    guard operation.hasURL else { return }
    earlierOperations.append(operation)
    var next = Operation()
    next.request.dns = operation.request.dns
    next.request.resolveTable = operation.request.resolveTable
    next.dns = operation.dns
    next.dns.layer = nil
    next.dns.regionLayer = nil
    operation = next
  }

  /// Calls `change` with each operation in turn as `operation`.
  mutating func changeEachOperation(_ change: (inout Settings) throws(Failure) -> Void)
    throws(Failure)
  {
    for index in earlierOperations.indices {
      swap(&operation, &earlierOperations[index])
      defer { swap(&operation, &earlierOperations[index]) }
      try change(&self)
    }
    try change(&self)
  }

  /// The files of one layer replace those of the one before.
  mutating func addReportFile(_ path: Bytes, appends: Bool = false) {
    if reportLayer != layer {
      reports.files = []
      reports.appendedFiles = []
    }
    reportLayer = layer
    appends ? reports.appendedFiles.append(path) : reports.files.append(path)
  }
}

/// What goes to stderr.
struct ConsoleSettings {
  enum Trace: Equatable {
    case verbose
    case dump(path: Bytes, hex: Bool)
  }

  var isSilent = false
  var showsErrors = false
  var showsMeter = true
  var meterIsBar = false
  var stylesHeaders = true
  var errorFile: Bytes?
  var trace: Trace?
  var tracesTime = false
  var tracesIDs = false
  /// How many `v`s the last argument with a `-v` had.
  var verbosity = 0
  /// From `--trace-config`: the parts of libcurl that add to the trace.
  var namedComponents: [Bytes] = []

  var showsMessages: Bool { !isSilent || showsErrors }

  /// What to pass to `Libcurl.trace`, if anything.
  var traceComponents: Bytes? {
    let levels: [Bytes] = ["protocol", "read,write,ssl", "network"]
    let all = levels.prefix(max(0, verbosity - 1)) + namedComponents
    // `all` would also have libcurl put its own numbers in front of each line, beside ours.
    return all.isEmpty ? nil : (all + ["-lib-ids"]).map { $0 }.joined(by: ",")
  }
}
