import Base
import Testing

struct TextFileTests {
  @Test(arguments: ["\n", "\r\n", "\r"], ["", "\u{FEFF}"])
  func everyWayOfSavingReadsTheSame(lineEnd: Bytes, mark: Bytes) {
    var generator = SeededGenerator(seed: 1)
    for _ in 0..<100 {
      let clean = "#" + generator.text(of: ["a", " ", "\n", "é", "域", "😀"])
      let saved = mark + clean.replacing("\n", with: lineEnd)
      let units = saved.string.utf16.map { [UInt8($0 >> 8), UInt8($0 & 0xFF)] }
      for raw in [saved, Bytes(units.flatMap { $0 }), Bytes(units.flatMap { $0.reversed() })] {
        #expect(TextFile.decode(raw) == clean, "\(raw.hex)")
      }
    }
  }

  @Test func joinedFilesLoseEachMark() {
    #expect(TextFile.decode("\u{FEFF}a\r\n\u{FEFF}b") == "a\nb")
  }

  @Test(arguments: ["", "61", "d6d0cec4"]) func legacyEncodingPassesThrough(hex: Bytes) throws {
    let raw = try #require(Bytes(hex: hex))
    #expect(TextFile.decode(raw) == raw)
  }

  @Test(arguments: ["616200", "fffe61", "fffe3dd8", "fffe000061000000", "0000"])
  func nulBytesAndBrokenUTF16AreNotText(hex: Bytes) throws {
    #expect(TextFile.decode(try #require(Bytes(hex: hex))) == nil)
  }
}
