import Foundation
import Lab
import Testing

/// What a released version has stored opens in this one. `Tests/Vectors/released/README.md` says how the
/// files were made.
@Suite(.sideBySide, .isolated, .ipv6) struct ReleasedDataTests {
  static let directory =
    URL(fileURLWithPath: #filePath).deletingLastPathComponent().path + "/../../Vectors/released"

  let client: Client

  init() throws {
    client = try Client(resolvers: ["udp://127.0.0.201"])
    try Command(
      "sh", "-c", #"umask 077 && cp -R "$1"/*/ "$2""#, "sh", Self.directory, client.home.path
    ).check()
  }

  /// faketime's library cannot be loaded beside the sanitizer's, or into the static build.
  @Test(.enabled(if: Client.sanitizerReports == nil && !LoadedLibcurl.isStatic))
  func answerInTheDNSCache() throws {
    // The record's age also counts this machine's uptime, so it may have expired.
    let outcome = try client.running(
      in: #"exec faketime --exclude-monotonic '2025-01-01 00:01:00' "$@""#
    ).run(
      "--lookup", "--dns-cache", "dns-1", "--allow-expired", "--max-stale", "2000000", "--report",
      "json",
      "released.lab.example")
    #expect(try outcome.report()["answers"][0]["addresses"] == ["127.0.0.202"], "\(outcome)")
  }

  @Test(arguments: [("/plain", []), ("/private", ["-b", "jar-1/cookies.txt", "-u", "ada:secret"])])
  func responseInTheHTTPCache(path: String, flags: [String]) throws {
    let address = "127.0.0.\(flags.isEmpty ? 203 : 204)"
    _ = try WebServer(address: address, port: 80) {
      $0["If-None-Match"] == #""v1""# ? Reply(status: 304) : .text("new")
    }
    #expect(
      try client.fetch("--http-cache", "http-1", flags, "http://\(address)\(path)").out
        == "stored \(path)")
  }
}
