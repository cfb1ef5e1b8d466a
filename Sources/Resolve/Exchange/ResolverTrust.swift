import Base
import Connect
import TLS

/// The trust policies for resolvers, kept so that each file of CAs is read once. A `Transport` owns
/// it.
package final class ResolverTrust {
  private let keepsAuthorities: Bool
  private var policies: [(key: ConnectionKey.Handshake, policy: TrustPolicy)] = []

  /// `keepsAuthorities` is for one that several transports share, as under `--compare`.
  package init(keepsAuthorities: Bool = false) { self.keepsAuthorities = keepsAuthorities }

  func policy(for options: TrustOptions, key: ConnectionKey.Handshake) throws(Failure)
    -> TrustPolicy
  {
    // Kept CAs are used even if their file changes, so that no timed sample has to load them.
    let known = policies.last { keepsAuthorities ? $0.policy.options == options : $0.key == key }
    if let known { return known.policy }
    let policy = try TrustPolicy(options)
    policy.keepsAuthorities = keepsAuthorities
    policies.append((key, policy))
    return policy
  }
}
