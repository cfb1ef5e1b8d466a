import Base
import Connect
import HTTPDNS
import IPDirect

/// Runs `--probe` on one URL: it gathers the host's addresses, and sends the request to each.
package final class ProbeCommand {
  /// The delay between two starts. One thread computes every handshake, so if they began together
  /// each would be timed with the work of all the others.
  private static let spacing: Seconds = 0.02

  private let context: DiagnosticContext
  private let status: StatusLine
  private var notes: [String] = []

  private var diagnostics: DiagnosticOptions { context.options }

  private init(_ context: DiagnosticContext, status: StatusLine) {
    self.context = context
    self.status = status
  }

  /// Throws if an address is bad, or a check failed.
  package static func run(_ context: DiagnosticContext, makeRequest: () throws(Failure) -> Request)
    throws(Failure)
  {
    try context.runWithRetries { status throws(Failure) in
      try ProbeCommand(context, status: status).probe(makeRequest: makeRequest)
    }
  }

  private func probe(makeRequest: () throws(Failure) -> Request) throws(Failure) -> Probe {
    var request = try makeRequest()
    try request.checkRepeatable(by: "--probe", allowsUnsafe: diagnostics.repeatsUnsafe)
    guard request.options.unixSocket == nil else {
      throw Failure(.usage, "--probe has nothing to probe: a Unix socket has no address")
    }
    let log = Log(warn: { [self] in notes.append($0) }, trace: context.log.trace)
    let client = try context.makeClient(Transport(), log)
    defer { client.finish() }
    // A proxy is given each address, as under --ip.
    request.options.dns.tunnelsAddress = true
    let hop = try client.firstHop(of: request)
    if let reason = hop.route.reasonResolversAreSkipped {
      notes.append("Only system DNS was asked for \(hop.host): \(reason).")
    }
    let notesOnRoute = notes.indices
    let lookup = try NameLookup(
      client: client, options: request.options, trust: request.trust.options,
      baseline: diagnostics.baseline
    )
    var probe = Probe(
      url: request.url, isVerified: request.url.isHTTPS && request.trust.options.verifies,
      expectsStatus: diagnostics.checks.expectsStatus)
    probe.answers = try gatherAnswers(for: hop, with: lookup)
    var addresses = Self.addressesToTry(for: &probe, at: hop)

    func send(_ addresses: [IPAddress]) throws(Failure) -> [(IPAddress, Sample)] {
      defer { client.cancelTransfers(.interruption) }
      let samples: [Sample?] = try client.loop.runBatch(
        of: addresses.count, spacing: Self.spacing,
        progress: { status.show("Probing", done: $0, of: addresses.count) },
        start: { index, done throws(Failure) in
          let pinned = try Self.pin(try makeRequest(), at: hop, to: addresses[index])
          client.sample(pinned, checks: diagnostics.checks, completion: done)
        })
      return zip(addresses, samples).compactMap { address, sample in sample.map { (address, $0) } }
    }
    var samples = try send(addresses)
    probe.judge(samples)
    if case .system(let host, .hostsFile) = hop.route, !probe.bad.isEmpty {
      if request.options.dns.hasChosenResolver, !Signals.wasInterrupted {
        notes.removeSubrange(notesOnRoute)
        probe.answers += try askResolvers(about: host, with: lookup)
        let listed = addresses
        addresses = Self.addressesToTry(for: &probe, at: hop)
        samples += try send(addresses.filter { !listed.contains($0) })
        probe.judge(samples)
      }
      notes.append(
        "The address that /etc/hosts gives \(host) fails. If that line is out of date, add"
          + " --no-etc-hosts.")
    }
    let unfinished = addresses.filter { address in !probe.results.contains { $0.address == address }
    }
    if let control = probe.control, let again = try send([control.address]).first?.1 {
      probe.bodyVaries = again.bodyDigest != control.sample.bodyDigest
    }
    if probe.answers.contains(where: { $0.isBaseline && !$0.addresses.isEmpty }) {
      probe.invented = try inventedAddresses(with: lookup)
    }
    probe.wasInterrupted = Signals.wasInterrupted
    if probe.wasInterrupted {
      let rest = unfinished.isEmpty ? "" : " No result yet for \(unfinished.listed)."
      notes.insert("Interrupted.\(rest)", at: 0)
    }
    probe.extraNotes = notes
    return probe
  }

  private func gatherAnswers(for hop: FirstHop, with lookup: NameLookup) throws(Failure)
    -> [LookupAnswer]
  {
    if let proxy = hop.proxy {
      notes.append("Each address was reached through the proxy \(proxy).")
    }
    let answers: [[LookupAnswer]?] = try lookup.client.loop.runBatch(
      of: 1, progress: { status.show("Looking up", done: $0, of: 1) },
      start: { _, done in lookup.askEveryone(hop.route, completion: done) })
    return answers[0] ?? []
  }

  private func askResolvers(about host: Bytes, with lookup: NameLookup) throws(Failure)
    -> [LookupAnswer]
  {
    let answers: [[LookupAnswer]?] = try lookup.client.loop.runBatch(
      of: 1, progress: { status.show("Looking up", done: $0, of: 1) },
      start: { _, done in lookup.askResolvers(about: host, completion: done) })
    return answers[0] ?? []
  }

  /// All the addresses of the probe's answers, less those that it marks as skipped.
  private static func addressesToTry(for probe: inout Probe, at hop: FirstHop) -> [IPAddress] {
    let addresses = probe.answers.flatMap(\.addresses).uniqued
    guard hop.proxy == nil, probe.answers.first?.source != .pinned else { return addresses }
    probe.skipped = ofMissingFamily(addresses)
    return addresses.filter { !probe.skipped.contains($0) }
  }

  /// The addresses of a family that this machine has no route for, which would all look broken.
  /// Connecting a UDP socket asks the kernel for a route and sends nothing.
  private static func ofMissingFamily(_ addresses: [IPAddress]) -> [IPAddress] {
    let routable = addresses.filter {
      (try? DatagramSocket(to: $0, port: 9, interface: nil)) != nil
    }
    guard !routable.isEmpty else { return [] }
    return addresses.filter { address in !routable.contains { $0.family == address.family } }
  }

  private static func pin(_ request: Request, at hop: FirstHop, to address: IPAddress)
    throws(Failure) -> Request
  {
    var request = request
    if hop.host == request.url.host {
      request.options.addresses = [address]
    } else {
      // --connect-to has named another host, and --ip is only about the URL's.
      let rule: Bytes = "\(request.url.host):\(request.url.port):\(address.bracketed):\(hop.port)"
      request.options.connectTo.insert(try ConnectTo(rule), at: 0)
    }
    return request
  }

  /// Asks the baseline alone for a random name that cannot exist (RFC 6761). The name holds no part
  /// of the URL, and its final dot turns the search domains off.
  private func inventedAddresses(with lookup: NameLookup) throws(Failure) -> [IPAddress] {
    let name: Bytes = "x\(String(UInt64.random(in: 0...UInt64.max), radix: 36)).invalid."
    let answers: [LookupAnswer?] = try lookup.client.loop.runBatch(
      of: 1, progress: { _ in },
      start: { _, done in lookup.askBaseline(about: name, completion: done) })
    return answers[0]?.addresses ?? []
  }
}
