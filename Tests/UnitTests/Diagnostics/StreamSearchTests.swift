import Base
import Testing

@testable import Diagnostics

/// Two letters make many near misses, which is where such a search goes wrong.
@Test func streamSearchAgreesWithAPlainSearchHoweverTheStreamIsCut() {
  var random = SeededGenerator(seed: 1)
  func text(_ lengths: ClosedRange<Int>) -> Bytes {
    Bytes(
      (0..<Int.random(in: lengths, using: &random)).map { _ in .random(in: 0...1, using: &random) })
  }
  for _ in 0..<2000 {
    let (needle, pieces) = (text(1...8), (0..<8).map { _ in text(0...9) })
    var search = StreamSearch(text: needle)
    for piece in pieces { piece.array.withUnsafeBytes { search.scan($0) } }
    #expect(search.isFound == pieces.joined(by: "").includes(needle))
  }
}
