import Base
import Testing

struct JSONTests {
  @Test func anyTextSurvivesAndCannotSteerATerminal() throws {
    var generator = SeededGenerator(seed: 2)
    let pieces: [Bytes] = [
      "a", "\"", "\\", "\n", "\u{1B}", "\u{9B}", "\u{202E}", "😀", Bytes([0xFF]),
    ]
    for _ in 0..<300 {
      let text = generator.text(of: pieces).string
      let line = JSON.object([(text, .string(text))]).text
      #expect(line.printable == line)
      #expect(try #require(JSON(parsing: Bytes(line)))[text].string == text)
    }
  }

  @Test func membersKeepTheirOrder() {
    let text = #"{"z":[1,true,null],"a":{},"m":-1.500000}"#
    #expect(JSON(parsing: Bytes(text))?.text == text)
  }

  @Test(arguments: [(0.0005, "0.001"), (-0.0001, "0.000"), (.nan, "null"), (.infinity, "null")])
  func decimalsAreAlwaysJSON(number: Double, text: String) {
    #expect(JSON.decimal(number, places: 3).text == text)
  }

  @Test(arguments: ["", "7", "[1", "[] []", #"["\u0000"]"#, "[1e999]", "[99999999999999999999]"])
  func refuses(text: Bytes) { #expect(JSON(parsing: text) == nil) }

  @Test(arguments: [(JSON.nestingLimit, true), (JSON.nestingLimit + 1, false), (100_000, false)])
  func nestingIsLimited(depth: Int, isRead: Bool) {
    let text = String(repeating: "[", count: depth) + "1" + String(repeating: "]", count: depth)
    #expect((JSON(parsing: Bytes(text)) != nil) == isRead)
  }
}
