import Foundation

/// One user of the binary, with a home of their own, which is also the working directory.
/// Runs of one client share its cache.
package struct Client: Sendable {
  package static let binary =
    ProcessInfo.processInfo.environment["IPCURL_BINARY"] ?? ".build/debug/ipcurl"

  /// Where AddressSanitizer writes its reports, if the binary was built with it.
  package static let sanitizerReports = ProcessInfo.processInfo.environment["IPCURL_ASAN_REPORTS"]

  /// An OpenSSL configuration in place of the system's, for the benchmark.
  package static let openSSLSettings = ProcessInfo.processInfo.environment["LAB_OPENSSL_CONF"]

  package let home: Scratch
  /// What precedes the arguments: the binary, a wrapper and the binary, or a peer such as curl.
  package var program: [String]
  package var environment: [String: String]

  /// The chain goes into `IPCURL_RESOLVER`.
  package init(_ resolvers: MockResolver..., program: String = Client.binary) throws {
    try self.init(resolvers: resolvers.map(\.spec), program: program)
  }

  package init(resolvers specs: [String], program: String = Client.binary) throws {
    home = try Scratch()
    self.program = [try Command.locate(program)]
    environment = ["HOME": home.path, "PATH": Command.searchPath]
    environment["OPENSSL_CONF"] = Self.openSSLSettings
    if !specs.isEmpty { environment["IPCURL_RESOLVER"] = specs.joined(separator: " ") }
    if program.hasSuffix("-warm") {
      // All tests share one pool, so that anything that passes from call to call would show.
      environment["XDG_RUNTIME_DIR"] = try Self.runtimeDirectory.get().path
      environment["IPCURL_WARM_SECONDS"] = "10"
    }
    if let reports = Self.sanitizerReports {
      // A report goes to a file, so that it is seen even where a test expects the run to fail. A
      // failed exclusivity check aborts, and Swift's own crash reporter can hang under the
      // sanitizer.
      environment["ASAN_OPTIONS"] = "log_path=\(reports)/asan:handle_abort=1:handle_sigill=1"
      environment["SWIFT_BACKTRACE"] = "enable=no"
    }
    if Lab.isIsolated {
      _ = try Lab.systemDNS()
    } else {
      // The C library then sends no query, so a fallback cannot leave this machine.
      environment["RES_OPTIONS"] = "attempts:0"
    }
  }

  /// Runs with exactly these arguments.
  package func run(_ arguments: any Arguments..., input: Command.Input = .file("/dev/null")) throws
    -> Outcome
  {
    try command(arguments.flatMap(\.rawArguments), input: input).run()
  }

  /// Runs with `-sS`, and the lab's CA as `--cacert`.
  package func fetch(_ arguments: any Arguments..., input: Command.Input = .file("/dev/null"))
    throws -> Outcome
  {
    try run(
      "-sS", "--cacert", Certificate.authority.file, arguments.flatMap(\.rawArguments), input: input
    )
  }

  /// The command that `run` would run, to change or to `start()`.
  package func command(_ arguments: any Arguments..., input: Command.Input = .file("/dev/null"))
    throws -> Command
  {
    var command = Command(program, arguments.flatMap(\.rawArguments))
    command.environment = environment
    command.directory = home.path
    command.input = input
    if Self.sanitizerReports != nil { command.slowdown = 10 }
    // The default chain is public. Only a dry run, which sends nothing, may see it.
    let hasChain = environment["IPCURL_RESOLVER"]?.contains { !$0.isWhitespace } ?? false
    if !hasChain, !command.words.contains(Data("--dry-run")) {
      command.environment["IPCURL_RESOLVER"] = try Self.localResolver.get().spec
    }
    return command
  }

  private static let runtimeDirectory = Result { try Scratch() }

  /// Answers 127.0.0.1 for every name.
  private static let localResolver = Result { try MockResolver() }
}
