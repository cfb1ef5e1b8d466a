import Foundation

/// One fault, and a request that must get the site's own page in spite of it. If the fault takes every
/// resolver from an unverified request, the request must fail unless the site's address has proof.
struct SoakCase: Sendable {
  private(set) var fault = ""
  private var chain: [String] = []
  private var arguments: [String] = []
  private var isRefused = false
  /// The same process makes thirty fast downloads until it has saved the page.
  private var isBusy = false
  /// A busy process is slow to give up on a resolver, so it may get the true answer of one that is late.
  private var hasLateResolver = false
  /// A name for which system DNS tells the truth.
  private var honestName: (name: String, address: String)?
  /// The cache holds this address, expired, and the resolver now gives the other.
  private var change: (host: String, before: String, now: String)?
  /// A shell script in which `"$@"` is the command.
  private var script = #"exec "$@""#

  init(number: UInt64, scene: SoakScene) {
    var dice = Dice(seed: number)
    let honest = dice.pick(scene.honest)
    let isSecure = dice.pick([true, false])
    var site = isSecure ? scene.https : scene.http
    let host = "case-\(number).lab.example"
    switch dice.pick(Array(0..<16)) {
    case 0...3:
      let failing = dice.pick(scene.failing)
      fault = "a resolver \(failing.fault)"
      chain = dice.pick([[failing.spec, honest], [failing.spec, honest], [honest, failing.spec]])
    case 4...5:
      let lying = dice.pick(scene.lying)
      fault = "a resolver gives only a wrong address (\(lying.fault))"
      chain = [lying.spec, honest]
      // Nothing else would notice a wrong address.
      site = scene.https
    case 6...7:
      let mixed = dice.pick(scene.mixed)
      fault = "one address is faulty (\(mixed.fault))"
      chain = [mixed.spec, honest]
      if mixed.fault != .silent, mixed.fault != .refusing { site = scene.https }
    case 8...9:
      chain = [scene.distant]
      stallOwnProcess(by: dice.pick(Array(0..<4)), at: site)
    case 10...12:
      let (what, before, now) = dice.pick(scene.changes)
      fault = "the answer has expired, and its address \(what)"
      change = (host, before, now)
      isRefused = now == "0.0.0.0"
      site = scene.https
    default:
      let failing = [dice.pick(scene.failing), dice.pick(scene.failing)]
      let isTold = dice.pick([true, false, false])
      chain = failing.map(\.spec)
      arguments = ["--resolver-timeout", "1"] + (isSecure ? ["-k"] : [])
      fault =
        "no resolver helps an unverified request, and system DNS \(isTold ? "is honest" : "lies")"
      honestName = isTold ? (host, site.address) : nil
      hasLateResolver = failing.contains { $0.fault == "is late" }
      // A chosen resolver's block forbids the fallback.
      isRefused = !isTold || failing.contains { $0.fault == "blocks" }
    }
    // Only a request that succeeds ends the downloads.
    isBusy = !isRefused && !arguments.contains("-Z") && dice.pick(Array(0..<6)) == 0
    if isBusy { fault += ", beside thirty downloads" }
    arguments += [site.url(host: host), "-o", "page"]
  }

  /// Each stall lasts longer than the resolver's timeout.
  private mutating func stallOwnProcess(by way: Int, at site: WebServer) {
    let other = site.url("/big")
    let pin = ["--resolve", "\(site.host):\(site.port):127.0.0.1"]
    arguments = ["--resolver-timeout", "1"]
    switch way {
    case 0:
      fault = "stdout's reader is slow"
      arguments += ["-Z"] + pin + [other, "-o", "-"]
      script = #""$@" | (sleep 1.3; cat >/dev/null)"#
    case 1:
      fault = "the reader of the trace is slow"
      arguments += ["-Z", "--trace", "%"] + pin + [site.url("/medium"), "-o", "/dev/null"]
      script = #""$@" 2>&1 | (sleep 1.3; cat >/dev/null)"#
    case 2:
      fault = "stdin's writer is slow"
      arguments += ["-Z"] + pin + ["-T", "-", other, "-o", "/dev/null", "-T", ""]
      script = #"(sleep 1.3; echo data) | "$@""#
    default:
      fault = "the process is stopped"
      script = #""$@" & sleep 0.1; kill -STOP $!; sleep 1.3; kill -CONT $!; wait $!"#
    }
  }

  /// The resolver is slow enough for a handshake to be held meanwhile.
  private static func userWithExpiredAnswer(for host: String, before: String, now: String) throws
    -> Client
  {
    let resolver = try MockResolver(zone: Zone(["*": [before]], ttl: 1))
    let user = try Client(resolver)
    try user.command("--lookup", host).check()
    resolver.zone["*"] = [now]
    resolver.zone.delay(by: 0.1)
    Thread.sleep(forTimeInterval: 1.1)
    return user
  }

  /// Runs it, and then again with the cache that it left. Returns what went wrong, if anything.
  func run() throws -> String? {
    let user = try change.map(Self.userWithExpiredAnswer) ?? Client(resolvers: chain)
    if let (name, address) = honestName { try Lab.systemDNS()[name] = [address] }
    var disturbed = user
    disturbed.program = ["sh", "-c", script, "sh"] + user.program
    for (attempt, client) in [("first", disturbed), ("next", user)] {
      try client.home.write("page", "")
      let flood = isBusy ? try Flood { (try? client.home.read("page").isEmpty) == false } : nil
      defer { flood?.stop() }
      let load = flood.map { ["-Z", "--parallel-immediate", "--out-null", $0.urls(30)] } ?? []
      let outcome = try client.fetch("-m", isBusy ? 25 : 15, load, arguments)
      let page = try client.home.read("page").text
      let isRight =
        isRefused
        ? page == "" && outcome.code == 6
        : page == "ok" && outcome.code == 0
          && (outcome.mentions("falling back") == (honestName != nil)
            || (isBusy && hasLateResolver))
      guard isRight else {
        return "the \(attempt) run saved \(page.debugDescription): \(outcome)"
      }
    }
    return nil
  }
}
