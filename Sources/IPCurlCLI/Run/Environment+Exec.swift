import Base
import Connect

/// The variables that `--exec` gives its command.
extension Environment {
  private static let alwaysSet = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"]
  /// To set these would send other protocols to the proxy too. To remove them would let a program that reads
  /// no others go round the upstream proxy.
  private static let replacedIfSet = ["all_proxy", "ALL_PROXY"]
  private static let exceptionNames = ["no_proxy", "NO_PROXY"]
  /// The proxy would turn a closed port into a 502. Most programs cannot read the network, so the addresses
  /// are named too.
  private static let loopback: Bytes = "localhost,127.0.0.1,::1,0.0.0.0,127.0.0.0/8"
  private static let ownProxyName = "IPCURL_EXEC_PROXY"

  /// - Parameter network: The proxy's own way to the servers.
  func underExec(proxy url: Bytes, network: NetworkOptions) -> Environment {
    var changed = self
    let outside = outsideExec
    for name in Self.alwaysSet + Self.replacedIfSet {
      changed.set(Self.nameOfSaved(name), to: network.proxy.map(Self.withoutLogin) ?? outside[name])
      if Self.alwaysSet.contains(name) || self[name] != nil { changed.set(name, to: url) }
    }
    // The hosts that they named skip the upstream proxy, and still need ours.
    for name in Self.exceptionNames {
      changed.set(Self.nameOfSaved(name), to: network.noProxy ?? outside[name])
      changed.set(name, to: Self.loopback)
    }
    changed.set("NODE_USE_ENV_PROXY", to: self["NODE_USE_ENV_PROXY"] ?? "1")
    changed.set(Self.ownProxyName, to: url)
    return changed
  }

  /// With the proxy variables that `--exec` has set put back, for a mode that must reach the servers itself.
  var outsideExec: Environment {
    guard let ownProxy = self[Self.ownProxyName] else { return self }
    var restored = self
    for name in Self.alwaysSet + Self.replacedIfSet + Self.exceptionNames
    where self[name] == ownProxy || self[name] == Self.loopback {
      restored.set(name, to: self[Self.nameOfSaved(name)])
    }
    return restored
  }

  /// A password from a flag or a config file must not reach the command, which may log its environment.
  private static func withoutLogin(_ proxy: Bytes) -> Bytes {
    guard let (start, server) = proxy.cut(atLast: "@") else { return proxy }
    return (start.cut(at: "://").map { $0.before + "://" } ?? "") + server
  }

  private static func nameOfSaved(_ name: String) -> String { "IPCURL_EXEC_SAVED_\(name)" }
}
