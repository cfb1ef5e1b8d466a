import Base
import IPDirect
import TLS

/// How much longer the verified chain of one hop is valid.
struct ChainValidity {
  let host: Bytes
  /// Negative if no chain was verified.
  private(set) var days = -1
  let description: String

  /// - Parameter insecureSetting: What has turned verification off, if anything has.
  init(_ hop: HopRecord, insecureSetting: String?) {
    host = hop.url.host
    guard let first = hop.firstToExpire else {
      description =
        switch (hop.certificate, hop.timestamps.ready) {
        case (nil, _): "no certificate"
        case (_, nil): "a refused certificate"
        default:
          "a certificate that was not verified"
            + (insecureSetting.map { ", because of \($0)" } ?? "")
        }
      return
    }
    days = first.daysLeft
    let owner = first == hop.certificate ? "" : " for \(Bytes(first.subject).excerpt) in the chain"
    description = (days < 0 ? "expired" : days.counting("day")) + owner
  }
}

extension HopRecord {
  /// Of the verified chain.
  var firstToExpire: Certificate? { verifiedChain.min { $0.notAfter < $1.notAfter } }
}

extension Certificate {
  /// Whole days; negative once it has expired.
  var daysLeft: Int { Int(((Seconds(notAfter) - Clock.wall) / 86400).rounded(.down)) }
}
