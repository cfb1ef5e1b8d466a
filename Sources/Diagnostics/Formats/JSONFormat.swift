import Base
import HTTPDNS
import IPDirect
import TLS

/// One line of JSON for each URL, name or round.
struct JSONFormat: Format {
  func add(_ record: ReportRecord) -> String {
    if case .study(let study) = record.content, case .reports = study.source {
      return study.findings.map {
        Self.line(JSON(summary: $0), ending: [("time", .string(record.timestamp))])
      }.joined()
    }
    let objects: [JSON] =
      switch record.content {
      case .transfer(let transfer): [JSON(transfer)]
      case .lookups(let results): results.map(JSON.init)
      case .probe(let judged): [JSON(judged)]
      case .comparison(let comparison): [JSON(comparison)]
      case .summary, .study: []
      }
    var ending: [(key: String, value: JSON)] = [
      ("time", .string(record.timestamp)), ("label", JSON(record.label)),
    ]
    if let round = record.round {
      ending += [
        ("round", .integer(round.number)), ("changes", JSON(round.changes.map(\.rawValue))),
      ]
    }
    return objects.map { Self.line($0, ending: ending) }.joined()
  }

  private static func line(_ object: JSON, ending: [(key: String, value: JSON)]) -> String {
    JSON.object([("version", .reportVersion)] + (object.members ?? []) + ending).text + "\n"
  }
}

extension JSON {
  fileprivate init(_ transfer: TransferResult) {
    let record = transfer.record
    self = [
      "url": .string(record.title), "exit_code": .integer(transfer.exitCode),
      "error": JSON(record.failure?.message), "status": JSON(record.status),
      "phases": JSON(record.phases), "hops": .array(record.hops.map(JSON.init)),
      "checks": .array(transfer.checks.map(JSON.init)),
      "error_kind": JSON(record.errorKind?.rawValue), "headers": JSON(headers: transfer.headers),
      "notes": JSON(transfer.notes), "sources": .array(record.sources.map(JSON.init)),
    ]
  }

  private init(_ source: SourceRecord) {
    self = [
      "address": JSON(source.address?.description), "bytes": .integer(source.bytes),
      "speed_download": JSON(source.speed, places: 0), "error": JSON(source.failure?.message),
    ]
  }

  private init(_ hop: HopRecord) {
    let attempts: [JSON] = hop.attempts.map {
      ["address": JSON($0.candidate.address?.description), "error": JSON($0.failure?.message)]
    }
    let lookups: [JSON] = hop.lookups.map {
      [
        "resolver": .string($0.resolver), "time_ms": JSON(milliseconds: $0.time),
        "error_kind": JSON($0.errorKind?.rawValue), "error": JSON($0.error),
      ]
    }
    self = [
      "url": .string(hop.url.description), "method": .string(hop.method.string),
      "status": JSON(hop.response?.status), "address": JSON(hop.candidate?.address?.description),
      "dns_source": JSON(hop.candidate?.source.rawValue), "resolver": JSON(hop.candidate?.resolver),
      "phases": JSON(hop.phases),
      "certificate": JSON(hop.certificate, firstToExpire: hop.firstToExpire),
      "attempts": .array(attempts), "cnames": JSON(hop.candidate?.aliases ?? []),
      "lookups": .array(lookups), "connected_to": JSON(hop.connectedTo),
      "ip_name": JSON(hop.candidate?.pinnedName?.description),
    ]
  }

  fileprivate init(_ lookup: LookupResult) {
    let answers: [JSON] = lookup.answers.map {
      [
        "resolver": JSON($0.resolver), "source": JSON($0.source?.rawValue),
        "addresses": JSON($0.addresses), "ttl": JSON($0.timeToLive),
        "time_ms": JSON(milliseconds: $0.time), "error": JSON($0.error),
        "baseline": .bool($0.isBaseline), "cnames": JSON($0.aliases), "region": JSON($0.region),
      ]
    }
    let addresses: [JSON] = AddressOrigin.all(in: lookup.answers.filter { $0.error == nil }).map {
      [
        "address": .string($0.address.description), "resolvers": JSON($0.resolvers),
        "regions": JSON($0.regions),
      ]
    }
    self = [
      "name": .string(lookup.name), "answers": .array(answers), "addresses": .array(addresses),
    ]
  }

  fileprivate init(_ judged: ProbeVerdict) {
    let probe = judged.probe
    let command = judged.avoidingCommand?.shellCommand
    self = [
      "url": .string(probe.url.description), "verdict": JSON(judged.reachedKind?.rawValue),
      "addresses": .array(probe.results.map(JSON.init)),
      "evidence": JSON(judged.reachedKind == nil ? [] : judged.evidence),
      "skipped": JSON(probe.skipped), "invented_addresses": JSON(probe.invented),
      "checks": .array(probe.checkResults.map(JSON.init)), "notes": JSON(judged.notes),
      "interrupted": .bool(probe.wasInterrupted), "suspects": JSON(judged.suspectLabels),
      "command": JSON(command), "runs": .integer(probe.runs),
      "verified": .bool(probe.isVerifiedThroughout), "connected_to": JSON(probe.connectedTo),
    ]
  }

  private init(_ result: AddressResult) {
    self = [
      "address": .string(result.address.description), "resolvers": JSON(result.origin.resolvers),
      "status": JSON(result.sample.status), "body_sha256": JSON(result.sample.bodyDigest),
      "phases": JSON(result.phases),
      "certificate": JSON(result.certificate, firstToExpire: result.firstToExpire),
      "result": .string(result.finding.rawValue), "error": JSON(result.error),
      "failed_phase": JSON(result.failedPhase?.rawValue), "runs": .integer(result.runs),
      "failures": .integer(result.failures), "regions": JSON(result.origin.regions),
      "speed_download": JSON(result.bytesPerSecond, places: 0),
      "cut_by_name": .bool(result.isCutByName), "headers": JSON(headers: result.sample.headers),
      "ip_names": JSON(result.origin.names), "excerpt": JSON(result.sample.excerptOfErrorPage),
    ]
  }

  init(_ check: CheckResult) {
    var members: [(String, JSON)] = [
      ("check", .string(check.name)), ("expected", .string(check.expected)),
      ("actual", .string(check.actual)), ("passed", .bool(check.passed)),
    ]
    if let subject = check.subject { members.append(("subject", .string(subject))) }
    if let source = check.source {
      members += [
        ("address", JSON(source.address?.description)), ("status", JSON(source.status)),
        ("excerpt", JSON(check.excerpt)),
      ]
    }
    self = .object(members)
  }

  init(headers: [ReportedHeader]) {
    self = .object(headers.map { ($0.name, JSON($0.value)) })
  }

  private init(_ phases: Phases) {
    self = .object(Phase.allCases.map { ($0.rawValue, JSON(milliseconds: phases[$0])) })
  }

  private init(_ certificate: Certificate?, firstToExpire: Certificate?) {
    guard let certificate else {
      self = .null
      return
    }
    self = [
      "subject": .string(certificate.subject), "issuer": .string(certificate.issuer),
      "names": JSON(certificate.names),
      "not_after": .string(Clock.format(certificate.notAfter, as: "%Y-%m-%dT%H:%M:%SZ")),
      "days_left": .integer(certificate.daysLeft), "sha256": .string(certificate.sha256),
      "chain_days_left": JSON(firstToExpire?.daysLeft),
    ]
  }
}
