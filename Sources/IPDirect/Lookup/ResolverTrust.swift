import Base
import HTTPDNS
import TLS

/// Whom to trust as a resolver. Each file of CAs is read once.
package final class ResolverTrust {
  private let keepsAuthorities: Bool
  private var policies: [Bytes: TrustPolicy] = [:]

  /// `keepsAuthorities` is for one that several engines share.
  package init(keepsAuthorities: Bool = false) { self.keepsAuthorities = keepsAuthorities }

  /// A resolver is verified whatever the request's flags say. `--doh-url` takes its CAs, as in curl.
  func policy(for resolver: Resolver, options: DNSOptions, requestTrust: TrustPolicy)
    throws(Failure) -> TrustPolicy
  {
    let key: Bytes = resolver.isDoHURL ? "doh" : "file \(resolver.certificateAuthorities ?? "")"
    if let known = policies[key] { return known }
    var trust = TrustOptions()
    trust.caFile = resolver.certificateAuthorities
    if resolver.isDoHURL {
      trust.verifies = options.verifiesDoH
      trust.caFile = requestTrust.options.caFile
      trust.caDirectory = requestTrust.options.caDirectory
      trust.extraFiles = requestTrust.options.extraFiles
    }
    let policy = try TrustPolicy(trust)
    policy.keepsAuthorities = keepsAuthorities
    policies[key] = policy
    return policy
  }
}
