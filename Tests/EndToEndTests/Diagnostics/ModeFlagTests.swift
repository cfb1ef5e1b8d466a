import Foundation
import Lab
import Testing

import struct Base.Bytes
import struct Base.Environment

@testable import IPCurlCLI

/// No flag is dropped in silence.
@Suite(.sideBySide) struct ModeFlagTests {
  static let modes = [
    ["--lookup"], ["--probe"], ["--compare", "--runs", "1"], ["--watch", "0", "--runs", "1"],
  ]

  let resolver: MockResolver
  let baseline: DNSServer
  let client: Client

  init() throws {
    (resolver, baseline) = (try MockResolver(), try DNSServer())
    client = try Client(resolver)
  }

  func fetch(_ mode: [String], _ arguments: any Arguments...) throws -> Outcome {
    let usesBaseline = mode[0] == "--probe" || mode[0] == "--compare"
    return try client.fetch(
      mode, usesBaseline ? ["--baseline", "udp://\(baseline.endpoint)"] : [],
      arguments.flatMap(\.rawArguments))
  }

  /// The parts of the settings that the mode reads, by their paths. The requests of the other modes
  /// are built as a transfer's is.
  static func partsRead(by mode: String) -> [String] {
    let common = [
      "console", "variables", "isDryRun", "failsEarly", "interval", "report",
      "operation.urls",
      "operation.dns",
      "operation.expandsGlobs", "operation.diagnostics", "operation.warnings",
    ]
    let lookup =
      ["dns", "network", "resolveTable", "maxTime", "connectTimeout"].map {
        "operation.request.\($0)"
      }
      + [
        "trust.caFile", "trust.caDirectory", "trust.extraFiles", "proxyHeaders", "socksAuthMethods",
        "resolveEntries",
      ]
      .map { "operation.\($0)" }
    let request = [
      "request", "trust", "body", "uploads", "defaultScheme", "rateLimit", "lowSpeed",
      "socksAuthMethods",
      "proxyHeaders", "cookies", "cookieFiles", "dropsSessionCookies", "hstsFile", "netrcFile",
      "timeCondition",
      "etagToCompare", "resolveEntries", "retry.repeatsUnsafe",
      mode == "--watch" ? "output.writeOut" : "retry",
    ].map { "operation.\($0)" }
    return common + (mode == "--lookup" ? lookup : request)
  }

  static func parts(of value: Any, at path: String = "") -> [String: String] {
    let mirror = Mirror(reflecting: value)
    guard mirror.displayStyle == .struct, path.count(where: { $0 == "." }) < 3 else {
      return [path: String(reflecting: value)]
    }
    return mirror.children.reduce(into: [:]) { all, child in
      guard child.label != "flags", child.label != "current" else { return }
      all.merge(parts(of: child.value, at: path + (child.label ?? "") + ".")) { first, _ in first }
    }
  }

  /// Each flag of the table with a value that it takes, and the parts of the settings that it changes.
  static let flags = Result { () -> [(words: [String], changed: [String])] in
    let file = try Scratch().write("file", Certificate.authority.pem)
    func settings(_ words: [String]) -> Settings? {
      var parser = ArgumentParser()
      let arguments = (["-q"] + words).map { Bytes($0) }
      return (try? parser.read(arguments, environment: Environment([:]))) == nil
        ? nil : parser.settings
    }
    let untouched = parts(of: settings([]) as Settings? ?? Settings())
    let values = [
      file, "7", "a=b", "a:1:127.0.0.1", "127.0.0.1", "http", "1.2", "none", "a: b", "json",
      "ttfb=1s", "200",
    ]
    return OptionTable.all.compactMap { option in
      let tries =
        option.placeholder == nil
        ? [["--\(option.name)"]] : values.map { ["--\(option.name)", $0] }
      guard let words = tries.first(where: { settings($0) != nil }), let parsed = settings(words),
        parsed.infoCommand == nil
      else { return nil }
      return (words, parts(of: parsed).filter { untouched[$0.key] != $0.value }.map(\.key))
    }
  }

  @Test(arguments: modes)
  func flagThatChangesWhatAModeNeverReadsIsRefusedOrWarnedOf(mode: [String]) throws {
    let read = Self.partsRead(by: mode[0])
    let flags = try Self.flags.get()
    let idle = flags.filter {
      $0.changed.contains { part in !read.contains { part.hasPrefix($0) } }
    }
    #expect(flags.count > 200 && idle.count > 20)
    for (words, _) in idle where words[0] != "--out-null" && words[0] != "--proto-default" {
      let outcome = try client.run("--dry-run", mode, words, "https://a.lab.example/")
      #expect(outcome.mentions(words[0]), "\(mode[0]) \(words): \(outcome.err)")
    }
  }

  @Test(arguments: modes)
  func flagThatWorksOrComesFromAConfigGetsNoWarning(mode: [String]) throws {
    try client.home.write(".curlrc", "include\nparallel\ncompressed\nremote-time\n")
    let outcome = try fetch(mode, "-4", "-m", "20", "--no-include", WebServer().url())
    #expect(outcome.code == 0 && outcome.err == "", "\(outcome)")
  }

  /// The rate is a lower bound on the time, which no load on this machine can break.
  @Test(arguments: modes)
  func rateSpacesTheRequests(mode: [String]) throws {
    let server = try WebServer()
    let outcome = try fetch(mode, "--rate", "5/s", server.url("/[1-3]"))
    let starts = max(3, server.requests.count)
    #expect(outcome.code == 0 && outcome.seconds >= 0.2 * Double(starts - 1), "\(outcome)")
  }

  @Test(arguments: modes.prefix(3))
  func failEarlySkipsTheLaterURLs(mode: [String]) throws {
    let server = try WebServer()
    let outcome = try fetch(mode, "--fail-early", "http://a.onion/", server.url())
    #expect(outcome.code == 6 && !resolver.zone.wasAsked(about: server.host), "\(outcome)")
  }

  @Test(arguments: [(["--retry-connrefused"], 1), ([], 0)])
  func comparisonRetriesARefusalOnRequest(flag: [String], retries: Int) throws {
    let outcome = try fetch(
      Self.modes[2], "--retry", "1", flag, "http://a.lab.example:\(Lab.freePort())/")
    #expect(outcome.code == 7 && outcome.warnings.count == retries, "\(outcome)")
  }

  @Test func lookupUsesAnExpiredAnswerAtOnceAndRefreshesIt() throws {
    resolver.zone.setTTL(1)
    #expect(try client.fetch("--lookup", "a.lab.example").code == 0)
    Thread.sleep(forTimeInterval: 1.1)
    resolver.zone.setTTL(600)
    resolver.zone["*"] = ["127.0.0.2"]
    let answers = try (1...2).map { _ in
      try client.fetch("--lookup", "--allow-expired", "--report", "json", "a.lab.example").report()[
        "answers"][0]
    }
    #expect(
      answers.map { [$0["source"], $0["addresses"]] } == [
        ["stale", ["127.0.0.1"]], ["cache", ["127.0.0.2"]],
      ])
  }

  @Test func parallelMeterCountsFailuresAndClaimsNoCompletion() throws {
    let outcome = try client.run("-Z", WebServer().url(), "http://127.0.0.1:\(Lab.freePort())/")
    #expect(outcome.mentions("1 done, 1 failed") && !outcome.mentions("100%"), "\(outcome)")
  }

  @Test(arguments: ["DNS", "a connection", "the TLS handshake", "a response"])
  func meterSaysWhatAStalledTransferWaitsFor(wait: String) throws {
    let server = try WebServer(tls: .valid) { _ in .stall }
    try FaultyAddress(wait == "a connection" ? .silent : .stallingInTLS, port: server.port)
    if wait == "DNS" { resolver.fault = .stall }
    if wait != "a response" { resolver.zone["*"] = ["127.0.0.2"] }
    let outcome = try client.run(
      "-Z", "-m", "4.5", "--no-fallback", "--resolver-timeout", "9", "--cacert",
      Certificate.authority.file, server.url())
    #expect(outcome.mentions(" for \(wait)"), "\(outcome)")
  }
}
