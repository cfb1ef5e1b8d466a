import Base
import Connect
import Curl
import HTTPDNS
import TLS

/// Builds the error for a server of which no address could be used, with advice on what to try
/// next.
struct ConnectFailure {
  let destination: Destination
  let attempts: [AttemptRecord]
  /// The value of the request's own `Host` header.
  let hostHeader: Bytes?
  /// Why system DNS was used, if it was.
  let reasonForSystem: String?
  let command: SuggestedCommand

  /// For a host of which no source gave an address.
  func withoutAddress(_ causes: [LookupCause]) -> Failure {
    let message = "Could not resolve host: \(destination.host) (\(causes.listed))"
    return Failure(.couldNotResolveHost, message + systemClause)
  }

  func explained(timedOutAfter milliseconds: Int? = nil) -> Failure {
    var failure = failureOfAttempts(timedOutAfter: milliseconds)
    if attempts.contains(where: \.candidate.isInEtcHosts) {
      let retry = suggest("--no-etc-hosts", omitting: "no-etc-hosts")
      failure.details.append("If that line of /etc/hosts is out of date: \(retry)")
    } else {
      failure.message += systemClause
    }
    let refused = attempts.first {
      $0.outcome?.wasRefusedByProxy == true && $0.candidate.source != .literal
    }
    if let refused {
      failure.details.append(adviceOnProxy(refusing: refused.candidate))
    }
    return failure
  }

  private var systemClause: String {
    reasonForSystem.map { "; system DNS was used because \($0)" } ?? ""
  }

  private func adviceOnProxy(refusing candidate: Candidate) -> String {
    let cure =
      destination.proxy?.resolvesNames == false
      ? "With --socks5-hostname or --socks4a"
      : candidate.source == .pinned ? "Without --ip or --tunnel-ip" : "Without --tunnel-ip"
    return
      "The proxy refuses a tunnel to an address. \(cure), it is given the name, and looks that up itself."
  }

  private func failureOfAttempts(timedOutAfter milliseconds: Int?) -> Failure {
    guard let mostRelevant = attempts.mostRelevantIndex.map({ attempts[$0] }),
      var failure = mostRelevant.failure
    else {
      return Failure(.couldNotConnect, "Failed to connect to \(destination.host)")
    }
    let isAboutTLS = failure.code.concernsCertificate || failure.code == .handshakeFailed
    let list = attempts.map { attempt in
      let cause = attempt.failure?.message ?? ""
      return attempt.candidate.address == nil ? cause : "\(attempt.candidate.described): \(cause)"
    }.joined(separator: "; ")
    let server = "\(destination.host) port \(destination.port)"
    let path = destination.proxy.map { " through the proxy \($0)" } ?? ""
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
      failure.details.append(describe(certificate, problem: mostRelevant.outcome?.problems.first))
    }
    failure.details.append(advice(for: mostRelevant))
    return failure
  }

  private func describe(_ certificate: Certificate, problem: TrustProblem?) -> String {
    let names = certificate.names
    let more = names.count > 4 ? " and \(names.count - 4) more" : ""
    let subject =
      names.isEmpty ? certificate.subject : names.prefix(4).joined(separator: ", ") + more
    let description = "The certificate is for \(subject), issued by \(certificate.issuer)"
    switch problem {
    case .keyPin: return "\(description). Its pin is \(certificate.keyPin)"
    case .certificatePin:
      return
        "\(description). Its pin is \(certificate.keyPin), its fingerprint \(certificate.sha256)"
    default: return description + "."
    }
  }

  private func suggest(_ added: String..., omitting omitted: String = "", for url: URL? = nil)
    -> String
  {
    command.words(adding: added, omitting: [omitted], for: url ?? destination.url).shellCommand
  }

  /// The advice never adds `-k`.
  private func advice(for attempt: AttemptRecord) -> String {
    let url = destination.url
    let probe = suggest("--probe")
    switch attempt.outcome?.problems.first {
    case .wrongName where url.address != nil && destination.verifyName == nil:
      let named =
        hostHeader.flatMap { try? URL($0).host }
        ?? attempt.certificate?.names.lazy.compactMap { try? Hostname(Bytes($0)).bytes }.first
        ?? "NAME"
      let pinned = suggest(
        "--ip", url.address?.description ?? "", omitting: "ip", for: try? url.with(host: named))
      return "Put the name in the URL: \(pinned)"
    case .wrongName where !destination.trust.options.sendsServerName:
      return
        "The server may need SNI to pick its certificate. Try without --no-sni: \(suggest(omitting: "no-sni"))"
    case .expired, .notYetValid:
      return
        "If this machine's clock is right, the server needs a new certificate. Check every address: \(probe)"
    case .selfSigned:
      return
        "If it is yours, get its certificate from the server's owner: \(suggest("--trust", "server.pem"))"
    case .unknownIssuer, .missingIntermediate(false):
      return "If you know that issuer, get its certificate: \(suggest("--trust", "issuer.pem"))"
    case .missingIntermediate(true):
      return
        "The server should send its full chain. Until it does: \(suggest("--trust", "intermediate.pem"))"
    case .keyPin, .certificatePin:
      return "Change the pin only if the server's owner confirms it. Check every address: \(probe)"
    case .atsHandshake, .atsCertificate:
      return "The server's set-up must change. See the whole handshake: \(suggest("-v"))"
    case nil: return "See the whole handshake: \(suggest("-v"))"
    default: return "Check every address, and whether DNS is lying: \(probe)"
    }
  }
}

extension [AttemptRecord] {
  /// The attempt that an error is about, and takes its code from.
  ///
  /// It is one that was believed. System DNS and a second opinion were only tried in case they work, so
  /// a stranger at their address must not hide that the site is down. A refused certificate comes first.
  /// "Could not connect" comes last, because an address of a family that this machine lacks always
  /// fails that way.
  var mostRelevantIndex: Int? {
    let believed = indices.filter { index in
      let candidate = self[index].candidate
      let isStranger =
        candidate.isSecondOpinion && self[index].outcome?.showsWrongCertificate == true
      return candidate.source != .fallback && !isStranger
    }
    let judged = believed.isEmpty ? [Int](indices) : believed
    return judged.first { self[$0].failure?.code.concernsCertificate == true }
      ?? judged.first { self[$0].failure?.code != .couldNotConnect } ?? judged.first
  }
}
