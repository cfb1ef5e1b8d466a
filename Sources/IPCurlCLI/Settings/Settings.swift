import Base
import CCurl
import Curl
import Diagnostics

/// All that the command line and the config files say. Nothing has been opened or contacted yet.
struct Settings {
  /// A command that prints information and makes no transfer.
  enum InfoCommand {
    case help(topic: Bytes?)
    case manual, version
    case generate(Bytes)
  }

  /// Where flags are being read from. The resolvers of one replace those of the one before.
  enum Layer {
    case curlrc, config, environment, commandLine
  }

  var infoCommand: InfoCommand?
  var layer = Layer.commandLine
  var console = ConsoleSettings()
  var variables = Variables()
  var isDryRun = false
  var failsEarly = false
  var isParallel = false
  var parallelLimit = 50
  var waitsToMultiplex = true
  /// The least time between the starts of two transfers.
  var interval: Seconds?
  var reportFormat: ReportFormat?
  var reportFile: Bytes?
  /// The part of the command line since the last `--next`.
  var operation = Operation()
  private(set) var earlierOperations: [Operation] = []

  var operations: [Operation] { earlierOperations + [operation] }

  mutating func startNextOperation() {
    guard operation.hasURL else { return }
    earlierOperations.append(operation)
    var next = Operation()
    next.request.dns = operation.request.dns
    next.request.resolveTable = operation.request.resolveTable
    next.dns = operation.dns
    next.dns.layer = nil
    operation = next
  }

  /// Sets one libcurl option for this operation.
  mutating func set(_ setting: CurlOption, _ scope: Option.Scope = .request) {
    switch scope {
    case .request: operation.request.settings.put(setting)
    case .firstOrigin: operation.request.credentials.put(setting)
    case .identity: operation.request.identity.put(setting)
    case .proxy: operation.request.network.settings.put(setting)
    }
  }

  /// Sets or clears bits in a libcurl option that several flags share.
  mutating func set(
    bits: Int, _ isOn: Bool, in option: CURLoption, _ scope: Option.Scope = .request
  ) {
    let list = scope == .proxy ? operation.request.network.settings : operation.request.settings
    let current = list.number(option) ?? 0
    set(CurlOption(option, isOn ? current | bits : current & ~bits), scope)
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
}
