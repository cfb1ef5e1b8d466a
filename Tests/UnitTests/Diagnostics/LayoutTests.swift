import Base
import Testing

@testable import Diagnostics

struct LayoutTests {
  @Test func paragraphFitsThePageAndLosesNothing() {
    var random = SeededGenerator(seed: 2)
    for _ in 0..<200 {
      let words = (0..<12).map { _ in
        String(
          repeating: Bool.random(using: &random) ? "a" : "域",
          count: .random(in: 1...90, using: &random))
      }
      var page = Page()
      page.add(words.joined(separator: " "), indent: 4)
      let lines = page.text(inColour: false).split(separator: "\n").map(String.init)
      #expect(lines.allSatisfy { $0.columns <= 80 })
      #expect(lines.joined().filter { $0 != " " } == words.joined())
    }
  }

  @Test(arguments: [
    ("plain", "plain"), ("=1+1", "'=1+1"), (" @SUM(A1)", "' @SUM(A1)"), ("-2", "'-2"),
    ("+a,b", "\"'+a,b\""), ("a\"b", "\"a\"\"b\""), ("a;=b", "\"a;'=b\""),
    ("\t=a\r\n", "\\x09=a\\x0d\\x0a"),
  ])
  func textStaysTextInCSV(text: String, field: String) {
    #expect(CSVRow(["text": .string(text)]).line == "1,\(field)\n")
  }

  @Test func textStaysTextInXML() {
    #expect("<a&\"\u{1B}\u{FFFF}>".xmlEscaped == "&lt;a&amp;&quot;\\x1b\u{FFFD}&gt;")
  }
}
