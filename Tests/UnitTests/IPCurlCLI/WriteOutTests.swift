import Base
import Testing

@testable import IPCurlCLI

struct WriteOutTests {
  private func pieces(_ template: Bytes) -> [WriteOut.Piece] {
    WriteOut(template).pieces.filter { $0 != .text("") }
  }

  @Test func findsEachKindOfReference() {
    #expect(
      pieces("a%{HTTP_Code}%header{ETag}%output{>>log}\\n") == [
        .text("a"), .variable("http_code"), .header("ETag"), .output(">>log"), .text("\n"),
      ])
  }

  @Test(arguments: [
    ("%%{a}", "%{a}"), (#"\t\r\q\"#, "\t\r\\q\\"), ("%", "%"), ("%{open", "%{open"),
    ("%header{", "%header{"), (#"\%{a}"#, #"\%{a}"#),
  ])
  func allElseIsText(template: Bytes, text: Bytes) { #expect(pieces(template) == [.text(text)]) }

  @Test func textWithDoubledPercentSignsIsNeverAReference() {
    var generator = SeededGenerator(seed: 5)
    for _ in 0..<300 {
      let text = "x" + generator.text(of: ["%", "{", "}", "header", "json", Bytes([0xFF])])
      #expect(pieces(text.replacing("%", with: "%%")) == [.text(text)])
    }
  }
}
