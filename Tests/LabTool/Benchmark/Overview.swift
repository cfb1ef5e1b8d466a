import Foundation
import Lab

/// One table of both builds beside every peer, and then the targets.
struct Overview {
  /// A contender for each column that can do the work.
  private typealias Field = [Column: Contender]

  private enum Column: String, CaseIterable {
    case staticBuild = "Static ipcurl"
    case usualBuild = "Usual ipcurl"
    case earlierBuild = "Earlier ipcurl"
    case xh
    case newCurl = "Newer curl"
    case systemCurl = "System's curl"
    case staticC = "C, static libraries"
    case systemC = "C, system's libcurl"
  }

  /// The most that our time may be, over a peer's.
  private typealias Limit = (ours: Column, peer: Column, ratio: Double)

  private static let roundTrip: TimeInterval = 0.05

  private let lab: Benchmark
  private let builds: [Column: String]
  private let barePrograms: [Column: Client]
  private let table: Table
  private var targets: [[String]] = []

  private var url: String { lab.site.url() }

  static func run(in lab: Benchmark) throws {
    var overview = try Overview(lab)
    try overview.singleRequests()
    try overview.distantRequests()
    try overview.warmCall()
    try overview.manyURLs()
    try overview.largeBodies()
    let table = Table(
      "Targets", method: "From the rows above.", columns: ["Work", "Figure", "Value", "Target"])
    overview.targets.forEach(table.row)
  }

  private init(_ lab: Benchmark) throws {
    self.lab = lab
    builds = [
      .staticBuild: lab.staticProgram, .usualBuild: Client.binary, .earlierBuild: lab.earlierBuild,
    ]
    .compactMapValues { $0 }
    barePrograms = [
      .staticC: try BareProgram.compile(against: lab.staticLibraries),
      .systemC: try BareProgram.compile(against: nil),
    ]
    let peers = (lab.curls + [lab.xh].compactMap { $0 }).map(\.name).joined(separator: ", ")
    table = Table(
      "Both builds beside their peers",
      method: "HTTP/2 to nginx, and DoH to dnsdist. The peers are \(peers).",
      columns: ["Work", "Rounds"] + Column.allCases.map(\.rawValue))
  }

  // MARK: The work

  private mutating func singleRequests() throws {
    try row(
      "One request, cached answer", rounds: 300, pinned(url, port: lab.site.httpsPort),
      limits: [
        (.staticBuild, .xh, 0.8), (.staticBuild, .newCurl, 0.4), (.usualBuild, .systemCurl, 0.6),
        (.usualBuild, .systemC, 1.15), (.usualBuild, .earlierBuild, 1.02),
      ])
    try row(
      "One request, no answer yet", rounds: 200, lookingUp(url, at: lab.network.dnsdist.dohURL),
      limits: [(.usualBuild, .systemCurl, 0.3)])
  }

  private mutating func distantRequests() throws {
    let port = try Relay(to: lab.site.httpsPort, roundTrip: Self.roundTrip).port
    let url = "https://\(Nginx.www):\(port)/"
    let dnsdist = try Dnsdist(Zone(ttl: 1))
    defer { dnsdist.stop() }
    let relay = try Relay(to: dnsdist.httpsPort, roundTrip: Self.roundTrip)
    let resolver = "https://127.0.0.1:\(relay.port)/dns-query"
    try row("50 ms away, cached answer", rounds: 10, pinned(url, port: port))
    try row("50 ms away, no answer yet", rounds: 10, lookingUp(url, at: resolver))

    let work = "50 ms away, expired answer"
    let expired = try ours([url], resolver: resolver) { _ in Thread.sleep(forTimeInterval: 1.05) }
    try row(work, rounds: 10, expired + curls(["--doh-url", resolver, url]))
    let trips = (expired[.staticBuild]?.median ?? .nan) / Self.roundTrip
    note(work, "Static ipcurl's round trips", trips, limit: 4.3)
  }

  /// The peers connect afresh, and the C program is `true`.
  private mutating func warmCall() throws {
    let clients = try builds.filter { $0.key != .earlierBuild }.mapValues {
      try Client(resolvers: [lab.network.dnsdist.dohURL], program: $0 + "-warm")
    }
    defer { for client in clients.values { _ = try? client.run("--warm-stop") } }
    var field = try clients.mapValues {
      try Contender("ipcurl-warm", $0, ["-sS", "--no-fallback", url])
    }
    field[.xh] = try xh(url)
    field[.systemC] = try Contender("true", Client(program: "true"), [], prints: "")
    try row(
      "A warm call, beside `/bin/true`", rounds: 1000, field,
      limits: [(.staticBuild, .systemC, 2), (.staticBuild, .xh, 0.33)])
  }

  private mutating func manyURLs() throws {
    let count = 5000
    let modes: [(name: String, flags: [String], atOnce: Int, limits: [Limit])] = [
      ("one after another", [], 1, [(.usualBuild, .systemCurl, 1.05)]),
      ("`-Z`", ["-Z"], 50, [(.staticBuild, .newCurl, 1.25), (.usualBuild, .systemCurl, 1)]),
    ]
    for (name, flags, atOnce, limits) in modes {
      let arguments = flags + [url + "?n=[1-\(count)]"]
      try row(
        "5,000 URLs, \(name)", rounds: 21,
        ours(arguments) + curls(lab.pin() + arguments)
          + bare(url, port: lab.site.httpsPort, count: count, atOnce: atOnce),
        expecting: String(repeating: lab.greeting, count: count), limits: limits)
    }
  }

  private mutating func largeBodies() throws {
    for (work, arguments) in try lab.gibibyteTransfers() {
      try row(
        work, rounds: 5, ours(arguments) + curls(lab.pin() + arguments), expecting: "\(1 << 30)",
        limits: [(.usualBuild, .systemCurl, 1.05)])
    }
  }

  // MARK: The contenders

  /// - Parameter prepare: Runs before each sample, off the clock.
  private func ours(
    _ arguments: [String], resolver: String? = nil, prepare: @escaping (Client) -> Void = { _ in }
  ) throws -> Field {
    try builds.mapValues { program in
      let client = try Client(resolvers: [resolver ?? lab.network.dnsdist.dohURL], program: program)
      return try Contender(program, client, ["-sS", "--no-fallback"] + arguments) {
        prepare(client)
      }
    }
  }

  private func curls(_ arguments: [String]) throws -> Field {
    Field(uniqueKeysWithValues: zip([.systemCurl, .newCurl], try lab.curl(arguments)))
  }

  private func xh(_ url: String) throws -> Contender? {
    try lab.xh.map { try Contender($0.name, $0.client, $0.options + [url]) }
  }

  private func bare(_ url: String, port: Int, count: Int = 1, atOnce: Int = 1) throws -> Field {
    try barePrograms.mapValues {
      try Contender("C", $0, [lab.pin(port: port)[1], url, "\(count)", "\(atOnce)"])
    }
  }

  /// ipcurl has the answer in its cache, and the peers are told the address.
  private func pinned(_ url: String, port: Int) throws -> Field {
    var field = try ours([url]) + curls(lab.pin(port: port) + [url]) + bare(url, port: port)
    field[.xh] = try xh(url)
    return field
  }

  private func lookingUp(_ url: String, at resolver: String) throws -> Field {
    try ours([url], resolver: resolver) {
      try? FileManager.default.removeItem(atPath: $0.home[".cache"])
    }
      + curls(["--doh-url", resolver, url])
  }

  // MARK: The figures

  private mutating func row(
    _ work: String, rounds: Int, _ field: Field, expecting output: String? = nil,
    limits: [Limit] = []
  ) throws {
    try Array(field.values).race(rounds: rounds, warmUp: 1, expecting: output ?? lab.greeting)
    let times = Column.allCases.map { field[$0].map { Table.time($0.median) } ?? "" }
    table.row([work, "\(rounds)"] + times)
    for limit in limits {
      guard let ours = field[limit.ours], let peer = field[limit.peer] else { continue }
      note(
        work, "\(limit.ours.rawValue) over \(peer.name)", ours.median / peer.median,
        limit: limit.ratio)
    }
  }

  private mutating func note(_ work: String, _ figure: String, _ value: Double, limit: Double) {
    targets.append([
      work, figure, Table.ratio(value), Table.target("at most \(limit)", isMet: value <= limit),
    ])
  }
}

extension Dictionary where Value == Contender {
  fileprivate static func + (left: Self, right: Self) -> Self { left.merging(right) { $1 } }
}
