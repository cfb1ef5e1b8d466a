import Foundation
import Lab
import Testing

/// What a released version has stored opens in this one. `Tests/Vectors/released/README.md` says how the
/// files were made.
@Suite(.isolated, .ipv6) struct ReleasedDataTests {
  static let directory =
    URL(fileURLWithPath: #filePath).deletingLastPathComponent().path + "/../Vectors/released"

  let client: Client

  init() throws {
    client = try Client(resolvers: ["udp://127.0.0.201"])
    try Command(
      "sh", "-c", #"umask 077 && cp -R "$1"/*/ "$2""#, "sh", Self.directory, client.home.path
    ).check()
  }

  @Test func answerInTheDNSCache() throws {
    let server = try WebServer(tls: .valid, address: "127.0.0.202")
    let outcome = try client.fetch(
      "--dns-cache", "dns-1", "--max-stale", "2000000000", "-w", " %{dns_source} %{dns_addresses}",
      server.url(host: "released.lab.example"))
    #expect(outcome.out == "ok stale 127.0.0.202", "\(outcome)")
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
