import Base
import Connect
import Curl

/// Decides which command lines a worker can run with the result that a process of their own would give.
struct WarmRules {
  /// libcurl opens the files that these name when it starts.
  private static let logVariables = ["SSLKEYLOGFILE", "QLOGDIR"]
  private static let pathVariables = [
    "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR", "NETRC", "IPCURL_RESOLVER",
  ]
  /// The paths of more transfers than this are not examined. So many gain nothing from a worker.
  private static let targetLimit = 1000

  let settings: Settings
  let environment: Environment
  let examiner = PathExaminer()

  var allowWorker: Bool {
    // A terminal's name is often in the environment, where ipcurl does not use it.
    let ownDirectories: [Bytes] = ["/dev/fd", "/proc/self", "/proc/thread-self"]
    let paths = Self.pathVariables.compactMap { environment[$0] }.flatMap(Self.paths(in:))
    return settings.proxyMode == nil && Self.logVariables.allSatisfy { environment[$0] == nil }
      && !environment.entries.contains { ownDirectories.contains(where: $0.includes) }
      && !paths.contains(where: examiner.dependsOnProcess)
      && ConfigFile.defaults(environment, where: examiner.dependsOnProcess).isEmpty
      && settings.operations.allSatisfy(allowWorker(for:))
  }

  private func allowWorker(for operation: Operation) -> Bool {
    let flags = operation.flags.active
    let logins = [operation.request.credentials.login, operation.request.network.proxyLogin]
    guard !flags.contains(where: { $0.has(.needsOwnProcess) }),
      !flags.contains(where: { $0.has(.mayHoldKey) && !Self.isPlainPEM($0.path) }),
      !logins.contains(where: { $0?.lacksPassword == true }), !showsHandshake(operation),
      let targetPaths = Self.pathsOfTransfers(in: operation)
    else { return false }
    let paths = flags.flatMap(Self.paths(in:)) + targetPaths + operation.writtenFiles
    // Job control stops a process that reads its terminal in the background, and would miss a worker.
    let readsTerminal =
      File.standardInput.isTerminal
      && paths.contains { $0 == "-" || $0 == "." || $0 == "/dev/stdin" }
    return !readsTerminal && !paths.contains(where: examiner.dependsOnProcess)
  }

  /// Whatever in the value may be a path, in any of the forms that options take.
  private static func paths(in flag: Flag) -> [Bytes] {
    var text = flag.value
    switch flag.option.placeholder?.kind {
    case nil, .text, .outputFile: return []
    case .file, .directory, .words: break
    case .textOrFile:
      guard let mark = text.firstIndex(where: { $0 == "@" || $0 == "<" }) else { return [] }
      text = text.dropping(mark + 1)
    }
    return paths(in: text)
  }

  private static func paths(in text: Bytes) -> [Bytes] {
    let parts = text.taking(4096).array.split { "@<=:;,\" ".utf8.contains($0) }
    return ([text] + parts.map(Bytes.init)).uniqued
  }

  /// The files of the bodies and the uploads, with their globs filled in. `nil` if there are too many.
  private static func pathsOfTransfers(in operation: Operation) -> [Bytes]? {
    guard operation.savesFiles || !operation.uploads.isEmpty else { return [] }
    var targets = Targets(of: operation)
    guard targets.count ?? .max <= targetLimit else { return nil }
    var paths: [Bytes?] = []
    while let target = try? targets.next() {
      guard let url = try? URL(target.url.text) else { return nil }
      paths += [target.upload, OutputFile(for: target, url: url, settings: operation.output).path]
    }
    return paths.compactMap { $0 }
  }

  /// Any other key may need a pass phrase or a device.
  private static func isPlainPEM(_ path: Bytes) -> Bool {
    guard FileSystem.status(of: path)?.isRegular == true,
      let text = try? FileSystem.read(path, limit: TextFile.sizeLimit)
    else { return false }
    return text.includes("-----BEGIN ") && !text.includes("ENCRYPTED")
  }

  /// Whether it prints what is known only of a new connection: certificates, or the reply to CONNECT.
  private func showsHandshake(_ operation: Operation) -> Bool {
    let output = operation.output
    let format = output.writeOut ?? ""
    if output.writeOut.map(WriteOut.init)?.showsCertificates == true { return true }
    if !operation.trust.verifies, format.lowercased.includes("ssl_verify_result") { return true }
    let network = operation.request.network
    guard network.proxy?.isEmpty == false || ProxyVariables(environment).nameAnyProxy else {
      return false
    }
    return output.includesHeaders ?? operation.request.wantsHeadOnly || output.headerFile != nil
      || ["http_connect", "proxy_ssl_verify_result", "size_header", "size_request"].contains(
        where: format.lowercased.includes)
  }
}
