import Base

/// The trust flags of one request, as they were typed.
package struct TrustOptions: Equatable, Sendable {
  package var verifies = true
  package var caFile: Bytes?
  package var caDirectory: Bytes?
  package var extraFiles: [Bytes] = []
  /// `--ca-native`.
  package var addsSystemAuthorities = false
  package var keyPins: Bytes?
  /// Each is `[HOST=]FILE`.
  package var certificatePins: [Bytes] = []
  package var appliesATS = false
  package var sendsServerName = true
  package var verifyName: Bytes?
  /// `--expect-cert-days` judges the verified chain.
  package var showsChain = false

  package init() {}

  /// Whether a certificate has to be valid for the URL's own name.
  package var verifiesOwnName: Bool { verifies && verifyName == nil }

  /// The same CAs, with verification on and no other rule.
  package var authorities: TrustOptions {
    var plain = TrustOptions()
    plain.caFile = caFile
    plain.caDirectory = caDirectory
    plain.extraFiles = extraFiles
    plain.addsSystemAuthorities = addsSystemAuthorities
    return plain
  }

  /// A resumed handshake shows no verified chain, and these rules are about that chain.
  package var needsFullHandshake: Bool { appliesATS || !certificatePins.isEmpty || showsChain }
}
