import Base
import Connect
import Curl
import HTTPDNS
import TLS

/// Builds the error for a server of which no address could be used, with advice on what to try
/// next.
struct ConnectFailure {
  private let destination: Destination
  private let attempts: [AttemptRecord]
  private let hostHeader: Bytes?

  /// `headers` are the request's, for advice about a `Host` header.
  init(to destination: Destination, attempts: [AttemptRecord], headers: [Bytes]) {
    self.destination = destination
    self.attempts = attempts
    hostHeader = headers.headerValue("host")
  }

  func explained(timedOutAfter milliseconds: Int? = nil) -> Failure {
    // A refused certificate is reported first. "Could not connect" comes last, because an address
    // of a family that this machine lacks always fails that way.
    let mostRelevant =
      attempts.first { $0.failure?.code.concernsCertificate == true }
      ?? attempts.first { $0.failure?.code != .couldNotConnect } ?? attempts.first
    guard let mostRelevant, var failure = mostRelevant.failure else {
      return Failure(.couldNotConnect, "Failed to connect to \(destination.host)")
    }
    let isAboutTLS = failure.code.concernsCertificate || failure.code == .handshakeFailed
    let list = attempts.map { attempt in
      let cause = attempt.failure?.message ?? ""
      return attempt.candidate.address == nil ? cause : "\(attempt.candidate.described): \(cause)"
    }.joined(separator: "; ")
    let server = "\(destination.host) port \(destination.port)"
    let path = destination.proxy.map { " through the proxy \($0.label)" } ?? ""
    if let milliseconds, !failure.code.concernsCertificate {
      return Failure(
        .timedOut,
        "Connection to \(server)\(path) timed out after \(milliseconds) milliseconds: \(list)")
    }
    guard isAboutTLS else {
      if mostRelevant.candidate.address != nil {
        failure.message = "Failed to connect to \(server)\(path): \(list)"
      }
      return failure
    }
    failure.message = "TLS with \(server)\(path) failed: \(list)"
    if let certificate = mostRelevant.certificate {
      failure.details.append(describe(certificate, problems: mostRelevant.problems))
    }
    failure.details.append(advice(for: mostRelevant))
    return failure
  }

  private func describe(_ certificate: Certificate, problems: [TrustProblem]) -> String {
    let names = certificate.names
    let more = names.count > 4 ? " and \(names.count - 4) more" : ""
    let subject =
      names.isEmpty ? certificate.subject : names.prefix(4).joined(separator: ", ") + more
    let description = "The certificate is for \(subject), issued by \(certificate.issuer)"
    switch problems.first {
    case .keyPin: return "\(description). Its pin is \(certificate.keyPin)"
    case .certificatePin:
      return
        "\(description). Its pin is \(certificate.keyPin), its fingerprint \(certificate.sha256)"
    default: return description + "."
    }
  }

  /// The advice is never `-k`: each of these commands keeps verification on.
  private func advice(for attempt: AttemptRecord) -> String {
    let url = destination.url
    let target = url.description.shellQuoted
    let probe = "ipcurl --probe \(target)"
    switch attempt.problems.first {
    case .wrongName where url.address != nil && destination.verifyName == nil:
      let named =
        hostHeader.flatMap { try? URL($0).host }
        ?? attempt.certificate?.names.lazy.compactMap { try? Hostname(Bytes($0)).bytes }.first
        ?? "NAME"
      let renamed = (try? url.with(host: named)) ?? url
      return
        "Put the name in the URL: ipcurl --ip \(url.address?.description ?? "") \(renamed.description.shellQuoted)"
    case .wrongName where !destination.trust.options.sendsServerName:
      return
        "The server may need SNI to pick its certificate. Try without --no-sni: ipcurl \(target)"
    case .expired, .notYetValid:
      return
        "If this machine's clock is right, the server needs a new certificate. Check every address: \(probe)"
    case .selfSigned:
      return
        "If it is yours, get its certificate from the server's owner: ipcurl --trust server.pem \(target)"
    case .unknownIssuer, .missingIntermediate(false):
      return "If you know that issuer, get its certificate: ipcurl --trust issuer.pem \(target)"
    case .missingIntermediate(true):
      return
        "The server should send its full chain. Until it does: ipcurl --trust intermediate.pem \(target)"
    case .keyPin, .certificatePin:
      return "Change the pin only if the server's owner confirms it. Check every address: \(probe)"
    case .atsHandshake, .atsCertificate:
      return "The server's set-up must change. See the whole handshake: ipcurl -v \(target)"
    case nil: return "See the whole handshake: ipcurl -v \(target)"
    default: return "Check every address, and whether DNS is lying: \(probe)"
    }
  }
}
