import Foundation
import Lab
import Testing

/// Whatever is on the command line, the run ends by itself and says what was wrong.
@Suite(.sideBySide) struct HostileArgumentTests {
  private static let numbers =
    ValueFlag.numeric.map { ($0, "N") } + [
      ("--budget", "total=Ns"), ("--rate", "N/s"), ("--local-port", "1-N"),
      ("--expect-status", "N"), ("--client-subnet", "192.0.2.0/N"),
    ]

  let server: WebServer
  let client: Client

  init() throws {
    server = try WebServer()
    client = try Client().withLittleMemory
  }

  private func expectOrderlyEnd(_ outcome: Outcome, _ location: SourceLocation = #_sourceLocation) {
    #expect(
      outcome.code == 0 || (outcome.code > 0 && outcome.mentions("ipcurl: (\(outcome.code)) ")),
      "\(outcome)", sourceLocation: location)
    #expect(String(data: outcome.errors, encoding: .utf8) != nil, sourceLocation: location)
  }

  @Test func numericFlagsAreFound() {
    #expect(Set(ValueFlag.numeric).isSuperset(of: ["--max-time", "--retry", "--limit-rate"]))
  }

  @Test(arguments: numbers) func whatIsNoNumberIsRefused(flag: String, form: String) throws {
    for number in ["nan", "inf", "-2", "", "1e999", String(repeating: "9", count: 400)] {
      let outcome = try client.fetch(flag, form.replacing("N", with: number), server.url())
      #expect(
        outcome.code == 2 && outcome.errorLines.count == 1 && outcome.mentions(flag),
        "\(number): \(outcome)")
    }
    #expect(server.connections.isEmpty)
  }

  @Test(arguments: numbers) func extremeNumberDoesNotOverflow(flag: String, form: String) throws {
    for number in ["0", "\(Int32.max)", "999999999999999", "\(Int.max)", "\(UInt64.max)0"] {
      let ending = flag == "--watch" ? ["--runs", "1"] : []
      expectOrderlyEnd(
        try client.fetch(flag, form.replacing("N", with: number), ending, server.url()))
    }
  }

  @Test(arguments: ValueFlag.all) func valueThatIsNotUTF8(flag: String) throws {
    // With a colon, so that no flag asks for a password.
    let value = Data([0xFF, 0xC3]) + Data("=\(server.host):") + Data([0xED, 0xA0, 0x80])
    expectOrderlyEnd(try client.fetch(flag, value, server.url()))
  }

  @Test(arguments: ["-?", "--?", "--expand-?", "?://HOST/", "http://?HOST/", "http://HOST/{?}/?"])
  func flagOrURLThatIsNotUTF8(form: String) throws {
    let word = Data(form.replacing("HOST", with: "\(server.host):\(server.port)"))
      .map { $0 == UInt8(ascii: "?") ? 0xFF : $0 }
    for mode in ["-v", "--dry-run", "--lookup", "--timing"] {
      let outcome = try client.fetch(mode, Data(word))
      #expect((0...6).contains(outcome.code), "\(mode): \(outcome)")
    }
  }

  @Test func globOfABillionURLsStartsAtOnceInLittleMemory() throws {
    let server = try WebServer { $0.path == "/1/1/3" ? Reply(status: 404) : .text("ok") }
    let url = server.url("/[1-1000]/[1-1000]/[1-1000]")
    #expect(try client.fetch("-f", "--fail-early", url).code == 22)
    #expect(server.requests.map(\.path) == ["/1/1/1", "/1/1/2", "/1/1/3"])
    #expect(try client.fetch("-fZ", "--fail-early", url).code == 22)
    #expect(try client.run("--dry-run", url).out.hasSuffix("999999000 more\n"))
  }

  @Test(arguments: [1, 30]) func configThatIncludesItselfIsRefused(times: Int) throws {
    try client.home.write("loop", String(repeating: "config = loop\n", count: times))
    try client.home.write(".curlrc", "config = loop\n")
    for options in [["-q", "-K", "loop"], []] {
      let outcome = try client.fetch(options, server.url())
      #expect(outcome.code == 2 && outcome.mentions("too deeply"), "\(outcome)")
    }
  }

  @Test func includesThatMultiplyAreRefused() throws {
    for level in 0..<12 {
      try client.home.write("\(level)", String(repeating: "config = \(level + 1)\n", count: 10))
    }
    try client.home.write("12", "silent\n")
    let outcome = try client.fetch("-K", "0", server.url())
    #expect(outcome.code == 2 && outcome.mentions("1000 files"), "\(outcome)")
  }

  @Test(arguments: [
    ["-K", "/dev/zero"], ["-H", "@/dev/zero"], ["-b", "/dev/zero"], ["--trust", "/dev/zero"],
    ["--resolver", "hosts,file=/dev/zero"], ["--variable", "a@/dev/zero"], ["--hsts", "/dev/zero"],
  ])
  func endlessFileIsRefused(options: [String]) throws {
    let outcome = try Client().fetch(options, server.url())
    #expect(outcome.code > 0 && outcome.mentions("larger than"), "\(outcome)")
  }
}
