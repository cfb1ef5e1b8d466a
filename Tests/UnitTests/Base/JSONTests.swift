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

  @Test(arguments: [
    (#"\ud83d"#, "\u{FFFD}"), (#"\ud83dab"#, "\u{FFFD}ab"), (#"\ude00\ud83d\ude00"#, "\u{FFFD}😀"),
    (#"\uD83D\u0041"#, "\u{FFFD}A"), (#"\ud83d\\u"#, "\u{FFFD}\\u"), (#"\\ud83d"#, "\\ud83d"),
  ])
  func halfOfASurrogatePairIsOneUnknownCharacter(escaped: String, text: String) {
    #expect(JSON(parsing: "[\"\(escaped)\"]")?.array?.first?.string == text)
  }

  @Test func valueAtAPathIsThatOfTheWholeTree() throws {
    var generator = SeededGenerator(seed: 22)
    func value(depth: Int) -> JSON {
      let count = Int.random(in: 0...3, using: &generator)
      switch Int.random(in: 0..<(depth > 0 ? 5 : 1), using: &generator) {
      case 0: return .integer(Int.random(in: 0...999, using: &generator))
      case 1, 2: return .array((0..<count).map { _ in value(depth: depth - 1) })
      default:
        return .object(
          (0..<count).map { _ in
            (Bool.random(using: &generator) ? "a" : "b", value(depth: depth - 1))
          })
      }
    }
    let steps: [JSON.Step] = [.member("a"), .member("b"), .element(0), .element(1)]
    for _ in 0..<2000 {
      let tree = value(depth: 4)
      let path = (0..<Int.random(in: 0...3, using: &generator)).compactMap { _ in
        steps.randomElement(using: &generator)
      }
      let expected = path.reduce(Optional(tree)) { node, step in
        switch step {
        case .member(let name): node?.members?.last { $0.key == name.string }?.value
        case .element(let index): node?.array?.dropFirst(index).first
        }
      }
      #expect(
        (try? JSON(at: path, in: Bytes(tree.text)))?.text == expected?.text,
        "\(path) in \(tree.text)")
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

  @Test(arguments: ["", "7", "[1", "[] []", #"[] "a"#, "[1,]", "[01]", "[NaN]", "[1] // a"])
  func refuses(text: Bytes) { #expect(JSON(parsing: text) == nil) }

  @Test(arguments: [(JSON.nestingLimit, true), (JSON.nestingLimit + 1, false), (100_000, false)])
  func nestingIsLimited(depth: Int, isRead: Bool) {
    let text = String(repeating: "[", count: depth) + "1" + String(repeating: "]", count: depth)
    #expect((JSON(parsing: Bytes(text)) != nil) == isRead)
  }
}
