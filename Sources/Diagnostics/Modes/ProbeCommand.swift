import Base
import Connect
import HTTPDNS
import IPDirect

/// Runs one probe of one URL: in each round it gathers the host's addresses, and sends the request to
/// all that have been given so far.
final class ProbeCommand {
  /// The delay between two starts. One thread computes every handshake, so if they began together
  /// each would be timed with the work of all the others.
  private static let spacing: Seconds = 0.02

  private let context: DiagnosticContext
  private let subject: Subject
  private let earlier: FailedAddresses
  private let started = Clock.now
  private let status: StatusLine
  private let request: Request
  private let hop: Destination
  private let route: Route
  private let lookup: NameLookup
  private let notes: Notes
  /// Set if the request has secrets, and no certificate would keep them from a hijacker.
  private let proof: BaselineProof?

  private var diagnostics: DiagnosticOptions { context.options }

  init(
    _ context: DiagnosticContext, on subject: Subject, after earlier: FailedAddresses,
    status: StatusLine
  ) throws(Failure) {
    var request = try subject.makeRequest()
    try request.checkRepeatable(by: "--probe", allowsUnsafe: context.retry.repeatsUnsafe)
    guard request.options.unixSocket == nil else {
      throw Failure(.usage, "--probe has nothing to probe: a Unix socket has no address")
    }
    // A proxy is given each address, as under --ip.
    request.options.dns.tunnelsAddress = true
    if !request.options.pin.names.isEmpty {
      // The chain is asked for them as each resolver is for the host: afresh, and with no fallback.
      request.options.dns.refreshes = true
      request.options.dns.fallsBack = false
    }
    self.earlier = earlier
    self.context = context
    self.subject = subject
    self.status = status
    self.request = request
    notes = Notes()
    let client = try context.makeClient(Transport(), notes.log(tracingTo: context.log))
    (hop, route) = try client.firstHop(of: request)
    lookup = NameLookup(
      client: client, options: request.options, trust: request.trust.options,
      diagnostics: context.options)
    let isVerified = request.url.isHTTPS && request.trust.options.verifies
    proof =
      !isVerified && request.carriesSecrets ? BaselineProof(for: request, lookup: lookup) : nil
  }

  /// Whether a flag has chosen the server.
  var isDirected: Bool { hop.isDiverted || route.isPinned }

  /// - Parameter needsTLS: No further round is made if the site seems to have no HTTPS.
  func probe(rounds asked: Int, needsTLS: Bool = false) throws(Failure) -> ProbeVerdict {
    defer { lookup.client.finish() }
    let trust = request.trust.options
    var probe = Probe(
      url: request.url, connectedTo: hop.diversion,
      isVerified: request.url.isHTTPS && trust.verifies,
      checks: diagnostics.checks,
      suggestedCommand: request.options.suggestedCommand, verifiesName: trust.verifyName == nil)
    probe.answers = try ask { lookup.askEveryone(route, completion: $0) }
    var origins = try originsToTry(for: &probe)
    var samples = try send(to: origins)
    let asksResolvers =
      entryOfEtcHostsFails(samples, in: probe) && request.options.dns.hasChosenResolver
    if asksResolvers, !Signals.wasInterrupted {
      probe.answers += try ask { lookup.askResolvers(about: hop.host, completion: $0) }
      let known = Dictionary(uniqueKeysWithValues: samples.map { ($0.address, $1) })
      origins = try originsToTry(for: &probe)
      samples =
        origins.compactMap { origin in known[origin.address].map { (origin, $0) } }
        + (try send(to: origins.filter { known[$0.address] == nil }))
    }
    try add(round: samples, to: &probe)
    let rounds = max(asked, earlier.roundsNeeded)
    for round in 1..<rounds where !origins.isEmpty {
      let isSettled = !probe.bad.isEmpty && (context.failsEarly || round >= asked)
      guard !Signals.wasInterrupted, !isSettled, !needsTLS || probe.hasFoundTLS else { break }
      switch route {
      case .known, .system: break
      // A resolver may give only some of a name's addresses at a time.
      case .httpdns, .pinnedNames:
        lookup.client.transport.forgetAnswers()
        probe.add(answers: try ask { lookup.askEveryone(route, completion: $0) })
        origins = try originsToTry(for: &probe)
      }
      try add(round: try send(to: origins, progress: (round, rounds)), to: &probe)
    }
    try runControls(of: &probe)
    probe.wasInterrupted = Signals.wasInterrupted
    probe.extraNotes = remarks(on: probe, origins: origins, askedResolvers: asksResolvers)
    let judged = ProbeVerdict(probe)
    if !probe.wasInterrupted { rememberRanking(of: judged) }
    return judged
  }

  private func ask(_ start: (@escaping ([LookupAnswer]) -> Void) -> Void) throws(Failure)
    -> [LookupAnswer]
  {
    try lookup.client.loop.runOne(
      progress: { status.show("Looking up", done: 0, of: 1) }, start: start) ?? []
  }

  /// A reply to a request without its login can only be compared with others of that kind. Two show
  /// whether their body varies.
  private func add(round samples: [(AddressOrigin, Sample)], to probe: inout Probe) throws(Failure)
  {
    let witness = samples.first { !$0.isFromBaselineAlone && $1.status != nil }?.0
    if let witness, probe.anonymousReplies.isEmpty, samples.contains(where: \.1.isAnonymous) {
      probe.anonymousReplies = try send(to: [witness, witness], areAllAnonymous: true).map(\.1)
    }
    probe.add(round: samples)
  }

  /// One round. It has a transport of its own, so that it inherits no connection or TLS session.
  private func send(
    to origins: [AddressOrigin], areAllAnonymous: Bool = false,
    progress: (round: Int, of: Int)? = nil
  )
    throws(Failure) -> [(AddressOrigin, Sample)]
  {
    let client = try context.makeClient(Transport(), lookup.client.log)
    defer {
      client.cancelTransfers(.interruption)
      client.finish()
    }
    let samples: [Sample?] = try client.loop.runBatch(
      of: origins.count, spacing: Self.spacing, pacer: context.pacer,
      progress: {
        status.show("Probing", done: progress?.round ?? $0, of: progress?.of ?? origins.count)
      },
      start: { index, done throws(Failure) in
        let address = origins[index].address
        guard !address.isUnspecified || route.isGiven else { return done(sample(ofNull: address)) }
        let isAnonymous = areAllAnonymous || lacksProof(origins[index])
        let pinned = try Self.pin(try subject.makeRequest(), at: hop, to: address)
        client.sample(isAnonymous ? try pinned.anonymous() : pinned, options: diagnostics) {
          var sample = $0
          sample.isAnonymous = isAnonymous
          done(sample)
        }
      })
    return zip(origins, samples).compactMap { origin, sample in sample.map { (origin, $0) } }
  }

  private func lacksProof(_ origin: AddressOrigin) -> Bool {
    guard let proof, origin.isFromBaselineAlone else { return false }
    return proof.admits(origin.address, of: hop.host) != true
  }

  /// A connection to such an address would reach this machine, so none is made.
  private func sample(ofNull address: IPAddress) -> Sample {
    let failure = Failure(
      .couldNotResolveHost, "\(address) is no server's address, so it was not tried")
    let record = TransferRecord(url: request.url, failure: failure)
    return SampleObserver(diagnostics, url: request.url).sample(of: record)
  }

  private func entryOfEtcHostsFails(_ samples: [(AddressOrigin, Sample)], in probe: Probe) -> Bool {
    guard route.reasonResolversAreSkipped == .hostsFile else { return false }
    var trial = probe
    trial.add(round: samples)
    return !trial.bad.isEmpty
  }

  /// The further requests and lookups that tell what a finding means.
  private func runControls(of probe: inout Probe) throws(Failure) {
    if let control = ProbeVerdict(probe).control,
      let again = try send(to: [control.origin]).first?.1
    {
      probe.bodyVaries = again.bodyDigest != control.sample.bodyDigest
    }
    if hop.proxy == nil, request.url.address == nil, request.trust.options.sendsServerName {
      let failed = probe.results.filter {
        $0.failedPhase == .tls && $0.finding == .unreachable && !$0.hasServed
      }
      let test = ServerNameTest(context: context, request: request, port: hop.port)
      let cut = try test.addressesThatCutName(among: failed.map(\.address))
      for index in probe.results.indices where cut.contains(probe.results[index].address) {
        probe.results[index].isCutByName = true
      }
    }
    if probe.answers.contains(where: { $0.isBaseline && !$0.addresses.isEmpty }) {
      probe.invented = try inventedAddresses()
    }
  }

  private func remarks(on probe: Probe, origins: [AddressOrigin], askedResolvers: Bool) -> [String]
  {
    var remarks: [String] = []
    if probe.wasInterrupted {
      let finished = Set(probe.results.map(\.address))
      let rest = origins.map(\.address).filter { !finished.contains($0) }
      remarks.append(
        "Interrupted." + (rest.isEmpty ? "" : " No result yet for \(rest.summarized)."))
    }
    if subject.isBareName, !request.url.isHTTPS {
      let cause = isDirected ? "" : "No address that the resolvers give offers HTTPS. "
      remarks.append(
        "\(cause)The name was probed by http://, which checks no certificate, so nothing shows whose"
          + " servers these are.")
    }
    let given = Set(probe.answers.flatMap(\.givenAddresses))
    let withdrawn = origins.map(\.address).filter { !given.contains($0) }
    if !withdrawn.isEmpty {
      remarks.append(
        "DNS did not give \(withdrawn.summarized) this time. It failed in an earlier try, and clients"
          + " may use it until its TTL ends.")
    }
    let unproven = origins.filter { lacksProof($0) && !$0.address.isUnspecified }.map(\.address)
    if !unproven.isEmpty { remarks.append(BaselineProof.note(on: unproven)) }
    remarks += notes.all
    let reason = route.reasonResolversAreSkipped
    if let reason, !askedResolvers {
      remarks.append("Only system DNS was asked for \(hop.host): \(reason).")
    }
    if let proxy = hop.proxy {
      remarks.append("Each address was reached through the proxy \(proxy).")
    }
    if reason == .hostsFile,
      probe.bad.contains(where: { $0.origin.resolvers.contains(LookupAnswer.etcHosts) })
    {
      remarks.append(
        "The address that /etc/hosts gives \(hop.host) fails. If that line is out of date, add"
          + " --no-etc-hosts.")
    }
    return remarks
  }

  /// Later requests to the name try the fastest good one of their own addresses first.
  private func rememberRanking(of judged: ProbeVerdict) {
    guard judged.probe.results.count > 1, IPAddress(hop.host) == nil else { return }
    lookup.client.nameService(for: request.options, trust: request.trust.options).addressHealth
      .record(ranking: judged.fastestGood.map(\.address), of: "\(hop.host.lowercased):\(hop.port)")
  }

  /// All the addresses of the probe's answers and those that failed lately, less those that it marks as
  /// skipped. Those that need proof have been judged.
  private func originsToTry(for probe: inout Probe) throws(Failure) -> [AddressOrigin] {
    var origins = AddressOrigin.all(in: probe.answers)
    // Without an answer the probe fails, whatever an earlier address does.
    if probe.answers.contains(where: { !$0.addresses.isEmpty }) {
      let given = Set(origins.map(\.address))
      origins += earlier.live(at: started).filter { !given.contains($0.address) }
    }
    try proof?.judge(
      origins.filter(\.isFromBaselineAlone).map(\.address), of: hop.host, given: probe.answers)
    guard hop.proxy == nil else { return origins }
    let typed = Set(probe.answers.filter { $0.source == .pinned }.flatMap(\.addresses))
    probe.skipped = Self.ofMissingFamily(
      origins.map(\.address).filter { !$0.isUnspecified && !typed.contains($0) })
    return origins.filter { !probe.skipped.contains($0.address) }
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

  private static func pin(_ request: Request, at hop: Destination, to address: IPAddress)
    throws(Failure) -> Request
  {
    var request = request
    if hop.host == request.url.host {
      request.options.pin = Pin([address])
    } else {
      // --connect-to has named another host, and --ip is only about the URL's.
      let rule: Bytes = "\(request.url.host):\(request.url.port):\(address.bracketed):\(hop.port)"
      request.options.connectTo.insert(try ConnectTo(rule), at: 0)
    }
    return request
  }

  /// Asks the baseline alone for a random name that cannot exist (RFC 6761). The name holds no part
  /// of the URL, and its final dot turns the search domains off.
  private func inventedAddresses() throws(Failure) -> [IPAddress] {
    let name: Bytes = "\(Hostname.randomLabel()).invalid."
    return try lookup.client.loop.runOne { lookup.askBaseline(about: name, completion: $0) }?
      .addresses ?? []
  }
}
