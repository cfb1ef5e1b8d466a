import Base
import HTTPDNS
import IPDirect

/// Finds out which of the baseline's addresses may get a request's login and cookies over plain HTTP
/// or under `-k`. The rules are those of a fallback, in `ProofState`. One probe or comparison owns it.
final class BaselineProof {
  private let lookup: NameLookup
  private let request: Request
  private var judged: [Bytes: [IPAddress: Bool]] = [:]

  init(for request: Request, lookup: NameLookup) {
    self.request = request
    self.lookup = lookup
  }

  /// For the report.
  static func note(on addresses: [IPAddress]) -> String {
    "Only the baseline gives \(addresses.summarized), and nothing proves that to be the site's, so"
      + " the request went there without its login, cookies and other secrets."
  }

  /// `nil` if the address has not been judged.
  func admits(_ address: IPAddress, of host: Bytes) -> Bool? { judged[host]?[address] }

  /// Judges those of the addresses that have not been judged, and waits for that.
  ///
  /// - Parameter answers: What each resolver has just said of the host.
  func judge(_ addresses: [IPAddress], of host: Bytes, given answers: [LookupAnswer])
    throws(Failure)
  {
    var open = addresses.filter { admits($0, of: host) == nil }
    // A race of handshakes proves one address at a time.
    while !open.isEmpty, case let proven = try prove(open, of: host, given: answers),
      !proven.isEmpty
    {
      for address in proven { judged[host, default: [:]][address] = true }
      open.removeAll(where: proven.contains)
    }
    for address in open { judged[host, default: [:]][address] = false }
  }

  /// The same, after asking the resolvers about the host.
  func judge(_ addresses: [IPAddress], of host: Bytes) throws(Failure) {
    let route = try? lookup.client.router.route(toHost: host, dns: request.options.dns)
    let answers: [LookupAnswer]? = try route.flatMap { route throws(Failure) in
      try lookup.client.loop.runOne { lookup.askEveryone(route, completion: $0) }
    }
    try judge(addresses, of: host, given: answers ?? [])
  }

  private func prove(_ addresses: [IPAddress], of host: Bytes, given answers: [LookupAnswer])
    throws(Failure) -> [IPAddress]
  {
    // The user's own requests go to these addresses.
    guard !lookup.isBaselineTheChain else { return addresses }
    guard let name = try? Hostname(host) else { return [] }
    let others = answers.filter { !$0.isBaseline }
    let evidence = ProofState.Evidence(
      lastAnswer: others.flatMap(\.addresses) + lookup.lastAddresses(of: name),
      wasDenied: others.contains(where: \.isDenial) && others.allSatisfy(\.addresses.isEmpty))
    var proof: AddressProof?
    defer { proof?.cancel() }
    return try lookup.client.loop.runOne { [lookup, request] done in
      proof = AddressProof(
        of: addresses, for: name, evidence: evidence, options: request.options,
        trust: request.trust.options, client: lookup.client,
        lookUp: { host, completion in lookup.askBaseline(about: host) { completion($0.addresses) }
        },
        completion: done)
    } ?? []
  }
}
