import Base
import COpenSSL

/// Something wrong with a server's certificate or handshake.
package enum TrustProblem: Equatable, CustomStringConvertible {
  case wrongName(String)
  case expired(at: Int)
  case notYetValid(until: Int)
  case selfSigned
  case unknownIssuer
  /// The server sent its own certificate alone. `isCertain` if that certificate says where to fetch
  /// its issuer, so that an intermediate must exist.
  case missingIntermediate(isCertain: Bool)
  case keyPin
  case certificatePin
  case atsHandshake(String)
  case atsCertificate(String)
  case other(String)

  package var code: Failure.Code {
    switch self {
    case .keyPin, .certificatePin: .pinMismatch
    case .atsHandshake: .handshakeFailed
    default: .badCertificate
    }
  }

  package var isAboutIssuer: Bool {
    switch self {
    case .selfSigned, .unknownIssuer, .missingIntermediate: true
    default: false
    }
  }

  package var isAboutDates: Bool {
    switch self {
    case .expired, .notYetValid: true
    default: false
    }
  }

  package var description: String {
    let day = "%Y-%m-%d %H:%M UTC"
    return switch self {
    case .wrongName(let name): "certificate is for another name, not \(name)"
    case .expired(let time): "certificate expired on \(Clock.format(time, as: day))"
    case .notYetValid(let time):
      "certificate is not yet valid, until \(Clock.format(time, as: day))"
    case .selfSigned: "certificate is self-signed"
    case .unknownIssuer: "certificate has an unknown issuer"
    case .missingIntermediate(true): "missing intermediate certificate: the server did not send it"
    case .missingIntermediate(false): "certificate has an unknown issuer, or a missing intermediate"
    case .keyPin: "public key does not match the pin"
    case .certificatePin: "verified chain holds no pinned certificate"
    case .atsHandshake(let rule), .atsCertificate(let rule):
      "App Transport Security requires \(rule)"
    case .other(let cause): "certificate refused: \(cause)"
    }
  }
}

extension VerifyRecorder {
  /// Why the certificate was refused. The name comes first: trusting the issuer would not help.
  package func problems(name: Bytes, appliesATS: Bool) -> [TrustProblem] {
    guard let leaf = sentChain.first else { return [] }
    let mismatch: [TrustProblem] = leaf.covers(name) ? [] : [.wrongName(name.string)]
    let subject = failedCertificate ?? leaf
    switch verifyResult {
    case X509_V_OK: return mismatch
    case X509_V_ERR_CERT_HAS_EXPIRED: return mismatch + [.expired(at: subject.notAfter)]
    case X509_V_ERR_CERT_NOT_YET_VALID: return mismatch + [.notYetValid(until: subject.notBefore)]
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT: return mismatch + [.selfSigned]
    case _ where Self.issuerErrors.contains(verifyResult):
      let isAlone = sentChain.count == 1
      return mismatch + [
        isAlone ? .missingIntermediate(isCertain: leaf.hasAuthorityInfoAccess) : .unknownIssuer
      ]
    default:
      let rule = appliesATS ? AppTransportSecurity.violation(by: chain + sentChain) : nil
      return mismatch + [
        rule ?? .other(String(cString: X509_verify_cert_error_string(Int(verifyResult))))
      ]
    }
  }
}
