import Base
import CCurl
import Connect
import Curl
import IPDirect

/// Decides which command lines a worker can run with the result that a process of their own would give.
struct WarmRules {
  /// In a worker these name the worker's descriptors, or no terminal.
  private static let ownPaths: [Bytes] = ["/dev/fd", "/proc/self", "/proc/thread-self", "/dev/tty"]
  /// libcurl opens the files that these name when it starts.
  private static let logVariables = ["SSLKEYLOGFILE", "QLOGDIR"]
  /// These logins prove each request. The others belong to a connection, or to this machine's user.
  private static let requestLogins: AuthMethods = [.basic, .digest, .bearer, .sigV4]
  private static let keyFileOptions = [CURLOPT_PROXY_SSLCERT, CURLOPT_PROXY_SSLKEY]
  private static let ownProcessOptions = [CURLOPT_LOCALPORT, CURLOPT_SSLENGINE]

  let settings: Settings
  /// The values of all its flags.
  let values: [Bytes]
  let environment: Environment

  var allowWorker: Bool {
    settings.infoCommand == nil && settings.proxyMode == nil && !settings.isDryRun
      && settings.console.trace == nil && settings.console.traceComponents == nil
      && settings.reports.format == nil && settings.reports.files.isEmpty
      && Self.logVariables.allSatisfy { environment[$0] == nil } && !namesOwnPath && !readsTerminal
      && settings.operations.allSatisfy(allowWorker(for:))
  }

  private var namesOwnPath: Bool {
    // A terminal's name is often in the environment, where ipcurl does not use it.
    (values + settings.operations.compactMap(\.output.writeOut)).contains {
      Self.leadsToOwnPath($0)
    }
      || environment.entries.contains { Self.ownPaths.dropLast().contains(where: $0.includes) }
  }

  /// A value may be a link, or name one after `@`.
  private static func leadsToOwnPath(_ value: Bytes, linksLeft: Int = 8) -> Bool {
    if ["/dev", "/dev/"].contains(value) || ownPaths.contains(where: value.includes) {
      return true
    }
    let path = value.cut(at: "@")?.after ?? value
    guard linksLeft > 0, !path.hasPrefix("/dev/std"), let target = FileSystem.target(ofLink: path)
    else { return false }
    let directory = target.hasPrefix("/") ? nil : path.cut(atLast: "/").map { $0.before + "/" }
    return leadsToOwnPath((directory ?? "") + target, linksLeft: linksLeft - 1)
  }

  /// Job control stops a process that reads its terminal in the background, and would miss a worker.
  private var readsTerminal: Bool {
    File.standardInput.isTerminal
      && values.contains {
        $0 == "-" || $0 == "." || $0.includes("@-") || $0.includes("<-")
          || $0.includes("/dev/stdin")
      }
  }

  private func allowWorker(for operation: Operation) -> Bool {
    let request = operation.request
    let diagnostics = operation.diagnostics
    let options = request.passThrough + request.tls.passThrough
    return diagnostics.isOrdinary && !diagnostics.showsTiming && diagnostics.checks.isEmpty
      && diagnostics.reportedHeaders.isEmpty
      && request.authMethods.union(request.network.proxyAuthMethods).isSubset(
        of: Self.requestLogins)
      && !options.contains { Self.ownProcessOptions.contains($0.id) }
      && !mayPrompt(request) && !showsHandshake(operation)
  }

  private func mayPrompt(_ request: RequestOptions) -> Bool {
    let certificate = request.tls.clientCertificate
    let proxyFiles = request.network.proxyPassThrough.compactMap { option -> Bytes? in
      guard Self.keyFileOptions.contains(option.id), case .file(let path) = option.value else {
        return nil
      }
      return path
    }
    return [request.credentials.login, request.network.proxyLogin].contains {
      $0?.lacksPassword == true
    }
      || ([certificate.file, certificate.key].compactMap { $0 } + proxyFiles).contains {
        !Self.isPlainPEM($0)
      }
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
