import Foundation
import Lab
import Testing

/// A large bundle is searched. Beside `--capath`, libcurl parses all of it, which is the model.
@Suite(.sideBySide) struct BundleSearchTests {
  private let client: Client
  private let root: Certificate
  private let intermediate: Certificate
  private let leaf: Certificate
  /// Enough unrelated CAs for the bundle to be searched.
  private let filler: String

  init() throws {
    client = try Client()
    root = try Certificate("Search Root", role: .authority, issuer: nil)
    intermediate = try Certificate("Search Intermediate", role: .authority, issuer: root)
    leaf = try Certificate("*.lab.example", issuer: intermediate)
    filler = try SystemStore.machineBundle.matches(of: /-----BEGIN[^!]*?END CERTIFICATE-----\n/)
      .prefix(12)
      .map(\.output).joined()
  }

  /// The exit codes with a search and with a full parse.
  private func codes(_ bundle: String, _ server: WebServer, _ flags: [String] = []) throws -> [Int]
  {
    let file = try Scratch().write("bundle.pem", bundle)
    return try [[], ["--capath", client.home.path]].map {
      try client.run("-sS", "--ip", "127.0.0.1", "--cacert", file, $0, flags, server.url()).code
    }
  }

  @Test func plainBundleIsSearchedAndAnotherIsNot() throws {
    let server = try WebServer(tls: TLS(leaf))
    let plain = try client.home.write("plain.pem", "# A comment\n" + filler + root.pem)
    let mixed = try client.home.write("mixed.pem", filler + root.pem + intermediate.rejectedPEM)
    #expect(try client.run("-v", "--cacert", plain, server.url()).mentions("bundle=\(plain)"))
    #expect(try client.run("-v", "--cacert", mixed, server.url()).mentions("CAfile: \(mixed)"))
  }

  @Test func equalSubjectsAreAllTried() throws {
    let server = try WebServer(tls: TLS(leaf))
    let twin = try Certificate("Search Root", role: .authority, issuer: nil).pem
    #expect(try codes(twin + filler + root.pem, server) == [0, 0])
    #expect(try codes(root.pem + filler + twin, server) == [0, 0])
    #expect(try codes(twin + filler, server) == [60, 60])
  }

  @Test(arguments: [
    ("SEARCH root", Certificate.NameType.utf8, 0), ("  Search   Root ", .printable, 0),
    ("Search Root", .bmp, 0), ("Root Search", .utf8, 60),
  ])
  func namesAreComparedAsOpenSSLDoes(name: String, type: Certificate.NameType, code: Int) throws {
    let server = try WebServer(tls: TLS(leaf))
    #expect(try codes(filler + root.pem(renamed: name, as: type), server) == [code, code])
  }

  @Test func rejectedCAIsNotTrusted() throws {
    let server = try WebServer(tls: TLS(leaf))
    #expect(try codes(filler + intermediate.rejectedPEM + root.pem, server) == [60, 60])
    #expect(try codes(root.rejectedPEM + filler + root.pem, server) == [60, 60])
  }

  @Test func revocationListsCountWhereverTheyAre() throws {
    let server = try WebServer(tls: TLS(leaf))
    func text(_ path: String) throws -> String { try String(contentsOfFile: path, encoding: .utf8) }
    let ofRoot = try root.revocationList()
    let clean = try text(intermediate.revocationList())
    let revoking = try text(intermediate.revocationList(of: leaf))
    #expect(try codes(filler + root.pem + clean, server, ["--crlfile", ofRoot]) == [0, 0])
    #expect(try codes(filler + root.pem + revoking, server, ["--crlfile", ofRoot]) == [60, 60])
    for (list, code) in [(clean, 0), (revoking, 60)] {
      let both = try Scratch().write("lists", text(ofRoot) + list)
      #expect(try codes(filler + root.pem, server, ["--crlfile", both]) == [code, code])
    }
  }

  @Test func connectionIsNotSharedWithAnotherBundle() throws {
    let server = try WebServer(tls: TLS(leaf))
    let trusting = try client.home.write("a.pem", filler + root.pem)
    let other = try client.home.write("b.pem", filler)
    let transfers = [trusting, other, trusting].map {
      ["-s", "--cacert", $0, "-w", "%{exitcode} ", "--out-null", server.url()]
    }
    #expect(try client.run(Array(transfers.joined(separator: ["--next"]))).out == "0 60 0 ")
  }

  @Test(.tags(.lengthy)) func randomBundlesGiveTheResultOfAFullParse() throws {
    let lines = Certificate.otherAuthority.pem.split(separator: "\n").map { $0 + "\n" }
    func changed(_ index: Int, to line: String) -> String {
      (lines[..<index] + [line[...]] + lines[(index + 1)...]).joined()
    }
    let twin = try Certificate("Search Root", role: .authority, issuer: nil)
    let expired = try Certificate("Search Root", role: .authority, issuer: nil, days: -9 ... -2)
    let sound = [
      root.pem, intermediate.pem, leaf.pem, twin.pem, expired.pem, "Any text\n", "\n",
      root.pem(renamed: "search ROOT", as: .bmp),
    ]
    let odd = [
      try root.rejectedPEM, try intermediate.rejectedPEM, root.publicKeyPEM, "\0\n", " " + root.pem,
      changed(3, to: ""), changed(3, to: "\n" + lines[3]),
      changed(3, to: "!" + lines[3].dropFirst()),
      changed(2, to: String(repeating: "A", count: 64) + "\n"), changed(lines.count - 1, to: ""),
      changed(4, to: "AA==" + lines[4].dropFirst(4)),
      changed(4, to: lines[4].dropLast(5) + "----\n"),
    ]
    let servers = try [[intermediate], [], [intermediate, root], [intermediate, twin]].map {
      try WebServer(tls: TLS(leaf, chain: $0))
    }
    var dice = Dice(seed: 20)
    var seen: Set<Int> = []
    for index in 0..<48 {
      var parts = (0..<3).map { _ in dice.pick(sound) }
      if index % 2 == 0 { parts.insert(odd[index / 2 % odd.count], at: dice.pick([0, 1, 3])) }
      let results = try codes(filler + parts.joined(), dice.pick(servers))
      #expect(results[0] == results[1], "case \(index)")
      seen.insert(results[1])
    }
    #expect(seen == [0, 60, 77])
  }
}
