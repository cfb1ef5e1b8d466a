import Base
import Testing

@testable import IPCurlCLI

struct FormFieldTests {
  private func read(_ text: Bytes, inList: Bool = false) -> (field: FormField, rest: Bytes) {
    var rest = text.array[...]
    return (FormField(reading: &rest, inList: inList), Bytes(rest))
  }

  @Test func readsEveryParameter() {
    let (field, rest) = read(
      #"a,b; TYPE=text/plain; charset=gbk;filename="x;y";encoder=base64;headers=A: b;headers=@h;odd"#
    )
    #expect(field.content == "a,b" && field.type == "text/plain; charset=gbk" && rest.isEmpty)
    #expect(
      field.fileName == "x;y" && field.encoder == "base64" && field.unknownParameters == ["odd"])
    #expect(field.headers == ["A: b"] && field.headerFiles == ["h"])
  }

  @Test func commaEndsAFileInAList() {
    let (field, rest) = read("one;type=a/b,two", inList: true)
    #expect(field.content == "one" && field.type == "a/b" && rest == ",two")
  }

  @Test func unclosedQuoteIsContent() { #expect(read(#""a b"#).field.content == #""a b"#) }

  @Test(arguments: [false, true]) func anyContentSurvivesQuoting(inList: Bool) {
    var generator = SeededGenerator(seed: 7)
    for _ in 0..<300 {
      let content = generator.text(of: ["a", " ", "\"", "\\", ";type=", ",", Bytes([0xFF])])
      let quoted = content.replacing("\\", with: #"\\"#).replacing("\"", with: #"\""#)
      let (field, rest) = read("\"\(quoted)\";filename=f", inList: inList)
      #expect(field.content == content && field.fileName == "f" && rest.isEmpty)
    }
  }
}
