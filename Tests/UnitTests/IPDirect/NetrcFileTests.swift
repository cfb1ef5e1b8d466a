import Base
import IPDirect
import Testing

struct NetrcFileTests {
  private static let text: Bytes = #"""
    # machine a.example login comment password no
    machine a.example login bob password b0b
    machine A.example
      password "e v\"e" account login
      login eve
    macdef start
    machine b.example login macro password no

    machine c.example password #shared
    machine d.example login ann login dan password d4n
    default login guest password gu3st
    """#

  @Test(
    arguments: [
      ("a.example", nil, "bob:b0b"), ("a.example", "eve", "eve:e v\"e"), ("a.example", "ann", nil),
      ("b.example", nil, "guest:gu3st"), ("b.example", "ann", nil),
      ("c.example", "ann", "ann:#shared"),
      ("d.example", "ann", nil), ("d.example", "dan", "dan:d4n"),
      ("a.example", "guest", "guest:gu3st"),
    ] as [(String, String?, String?)])
  func userGetsOnlyTheirOwnPassword(host: String, user: String?, expected: String?) throws {
    let login = try NetrcFile(Self.text, at: "file").login(
      for: Bytes(host), user: user.map { Bytes($0) })
    #expect(login.map { "\($0.user ?? ""):\($0.password ?? "")" } == expected)
  }

  @Test func openQuoteNamesItsLine() {
    let failure = #expect(throws: Failure.self) {
      try NetrcFile("\ndefault password \"x", at: "file")
    }
    #expect(failure?.message.hasSuffix("line 2") == true)
  }
}
