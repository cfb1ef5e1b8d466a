import Base
import Testing

@testable import Diagnostics

struct DigestListTests {
  static func hex(_ digit: Character) -> String { String(repeating: digit, count: 64) }

  static let list: Bytes = """
    # Release 1.0
    \(hex("1"))  app.tar.gz
    \(hex("A")) *./setup (1).exe
    SHA256 (a = b.iso) = \(hex("3"))
    SHA512 (other.iso) = \(hex("4"))\(hex("4"))
    \(hex("5"))  linux/tool
    \(hex("6"))  darwin/tool
    \\\(hex("7"))  back\\\\slash
    \(hex("8"))  twice
    \(hex("9"))  twice
    """

  @Test(
    arguments: [
      (["app.tar.gz"], "1"), (["", "/v1/app.tar.gz"], "1"), (["out.bin", "/app.tar.gz"], "1"),
      (["dl/a = b.iso", "/app.tar.gz"], "3"), (["setup (1).exe"], "a"), (["/v1/darwin/tool"], "6"),
      (["tool", "/v1/linux/tool"], "5"), (["back\\slash"], "7"), (["tool"], nil), (["twice"], nil),
      (["other.iso"], nil), (["App.tar.gz"], nil), (["", "/"], nil),
    ] as [([Bytes], Character?)])
  func lineIsChosenByName(paths: [Bytes], digit: Character?) throws {
    let list = try DigestList(Self.list, at: "SUMS")
    #expect((try? list.digest(forFirstOf: paths)) == digit.map(Self.hex))
  }

  @Test(arguments: ["", "  -"])
  func loneDigestWithoutANameIsForAnyFile(ending: String) throws {
    let list = try DigestList("\(Self.hex("b"))\(ending)\n", at: "file.sha256")
    #expect(try list.digest(forFirstOf: ["any"]) == Self.hex("b"))
  }

  @Test func fileWithoutADigestIsRefused() {
    #expect(throws: Failure.self) { try DigestList("<html>Not found</html>", at: "SUMS") }
  }
}
