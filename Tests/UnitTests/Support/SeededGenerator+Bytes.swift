import Base

extension SeededGenerator {
  /// Up to twelve of the pieces, in any order.
  mutating func text(of pieces: [Bytes]) -> Bytes {
    (0..<Int.random(in: 0...12, using: &self)).compactMap { _ in pieces.randomElement(using: &self)
    }
    .joined(by: "")
  }

  mutating func octets(_ count: Int) -> [UInt8] {
    (0..<count).map { _ in .random(in: 0...255, using: &self) }
  }
}
