import Base
import Testing

@testable import IPCurlCLI

struct GlobTests {
  private func matches(_ text: Bytes) throws -> [Bytes] {
    let glob = try Glob(text)
    return (0..<glob.count).map { glob[$0].text }
  }

  @Test(arguments: [
    ("{a,b}[1-2]", "a1 a2 b1 b2"), ("[08-10]", "08 09 10"), ("[1-10:4]", "1 5 9"),
    ("[a-e:2]", "a c e"), ("x{,y}", "x xy"), (#"{a\,b,\}}"#, "a,b }"), (#"\[1-2\]"#, "[1-2]"),
    ("[::1]:80/[]", "[::1]:80/[]"), ("[fe80::1%25lo]", "[fe80::1%25lo]"),
    ("[9223372036854775806-9223372036854775807]", "9223372036854775806 9223372036854775807"),
  ])
  func expands(text: Bytes, expected: Bytes) throws { #expect(try matches(text) == expected.words) }

  @Test(arguments: [
    "{a", "a}", "{}", "{a,{b}}", "[1-2", "]", "[2-1]", "[1-3:0]", "[1-3:9]", "[A-z]", "[a-9]",
    "[0-9223372036854775807]", "[1-9999999999][1-9999999999]",
  ])
  func refuses(text: Bytes) {
    #expect(throws: Failure.self) { try Glob(text) }
  }

  @Test func anyMatchOfABillionIsAtHand() throws {
    let glob = try Glob("[000-999][000-999][000-999]")
    #expect(glob.count == 1_000_000_000 && glob[123_456_789].text == "123456789")
  }

  @Test func capturesFillAName() throws {
    #expect(try Glob("{a,b}/[1-2]")[2].naming("#2-#1#3#0#") == "1-b#3#0#")
  }

  @Test func matchesAreWhatNestedLoopsGive() throws {
    var generator = SeededGenerator(seed: 4)
    let parts: [(text: Bytes, items: [Bytes])] = [
      ("/", ["/"]), ("{x,,y}", ["x", "", "y"]), ("[9-10]", ["9", "10"]), ("[q-q]", ["q"]),
    ]
    for _ in 0..<50 {
      let chosen = (0..<4).compactMap { _ in parts.randomElement(using: &generator) }
      let expected = chosen.reduce([Bytes()]) { starts, part in
        starts.flatMap { start in part.items.map { start + $0 } }
      }
      #expect(try matches(chosen.map(\.text).joined(by: "")) == expected)
    }
  }

  @Test func namedListsAndRangesFillTheirNames() throws {
    let match = try Glob("{<site>a,b}/[<day>1-2]/{<c}")[2]
    #expect(match.text == "b/1/<c")
    #expect(try match.naming("#<day>-#<site>-#1-#<") == "1-b-b-#<")
    #expect(throws: Failure.self) { try match.naming("#<month>") }
    #expect(throws: Failure.self) { try Glob("{<a>1}{<a>2}") }
    #expect(throws: Failure.self) { try Glob("{a}")[0].naming("#<a>") }
  }
}
