import Base

/// Some parsers, and good inputs for libFuzzer to start from.
struct FuzzTarget: Sendable {
  /// Throws if it refuses the input, and traps if what it accepted breaks a promise.
  typealias Reader = @Sendable (Bytes) throws -> Void

  static let all: [FuzzTarget] = [
    .dns, .replies, .specs, .cache, .httpCache, .text, .certificates, .arguments, .templates,
    .checks, .parts, .reports, .proxy, .warm,
  ]
  static let chosen = all.first { Bytes($0.name) == Environment()["FUZZ_TARGET"] }

  let name: String
  let seeds: [Bytes]
  private let readers: [Reader]

  /// An input's first byte picks the reader.
  init(_ name: String, _ parsers: [(seeds: [Bytes], read: Reader)]) {
    self.name = name
    seeds = parsers.enumerated().flatMap { index, parser in
      parser.seeds.map { Bytes([UInt8(index)]) + $0 }
    }
    readers = parsers.map(\.read)
  }

  /// What follows the first `FILE:` is the contents of any file that the reader opens.
  func run(_ input: Bytes) throws {
    guard let choice = input.first else { return }
    let (text, file) = input.dropping(1).cut(at: "FILE:") ?? (input.dropping(1), "")
    try StandInFiles.serving(file) { try readers[Int(choice) % readers.count](text) }
  }
}

/// For parsers that refuse by returning `nil`.
struct Refusal: Error {}

func accepted<Value>(_ value: Value?) throws -> Value {
  guard let value else { throw Refusal() }
  return value
}

/// Unlike `precondition`, keeps its message in an optimized build.
func require(_ holds: Bool, _ promise: String, file: StaticString = #fileID, line: UInt = #line) {
  if !holds { fatalError(promise, file: file, line: line) }
}
