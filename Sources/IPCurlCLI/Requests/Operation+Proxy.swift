import Base
import ProxyServer

extension Operation {
  /// The proxy uses these, and the flags of `groupsUsedByProxy`.
  private static let usedByProxy = [
    "resolve", "ipv4", "ipv6", "interface", "connect-timeout", "happy-eyeballs-timeout-ms",
    "cacert",
    "capath", "ca-native", "trust", "dry-run",
  ]
  private static let groupsUsedByProxy: [OptionGroup] = [.resolvers, .programs, .proxy, .general]
  private static let idleInThoseGroups = ["suppress-connect-headers", "progress-bar"]

  /// To ignore one of these would reach a server that the user has ruled out, or not do the job.
  private static let refusedByProxy: KeyValuePairs<String, [String]> = [
    "since the program makes its own handshake": [
      "pinnedpubkey", "pin-cert", "ats", "verify-name",
    ],
    "since the program names the hosts; --resolve gives a host's address": [
      "ip", "connect-to", "unix-socket", "abstract-unix-socket",
    ],
    "which makes no request of its own": ["lookup", "compare", "probe", "watch"],
  ]

  /// The settings for `--exec` or `--serve-proxy`. A typed flag that they have no use for is refused or
  /// warned of, and a default of that kind is left out.
  func proxySettings(
    for mode: Settings.ProxyMode, run: Settings, environment: Environment, warn: (String) -> Void
  ) throws(Failure) -> ProxySettings {
    guard !run.operations.contains(where: \.hasURL) else {
      throw Failure(.usage, "option \(mode.flag): it takes no URL of its own")
    }
    for flag in origins.typedFlags where !Self.isUsedByProxy(flag) {
      if let reason = Self.refusedByProxy.first(where: { $0.value.contains(flag) })?.key {
        throw Failure(.usage, "option --\(flag): it cannot be used with \(mode.flag), \(reason)")
      }
      warn("--\(flag) is not used by \(mode.flag), which leaves the requests to the program")
    }
    warnings.forEach(warn)
    var operation = self
    operation.request.credentials.login = nil
    operation.request.tls = .init()
    operation.timeCondition = nil
    operation.dropDefaultsWithoutFiles(warn: warn)
    operation.settleRegions(warn: warn)
    return try ProxySettings(
      options: try operation.requestOptions(
        for: run, isJSON: false, environment: environment, warn: warn),
      trust: operation.trust, proxyHeaders: proxyHeaders, environment: environment)
  }

  /// A flag that no mode has any use for has had its warning from the parser.
  private static func isUsedByProxy(_ flag: String) -> Bool {
    guard flag != "ip", !idleInThoseGroups.contains(flag) else { return false }
    return usedByProxy.contains(flag)
      || groupsUsedByProxy.contains { $0.options.contains { $0.name == flag } }
      || !OptionTable.all.contains { $0.name == flag && !$0.isUnsupported }
  }
}
