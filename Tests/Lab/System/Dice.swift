/// SplitMix64, so that a seeded case is the same on every machine.
package struct Dice {
  private var state: UInt64

  package init(seed: UInt64) { state = seed }

  package mutating func pick<Value>(_ values: [Value]) -> Value {
    state &+= 0x9E37_79B9_7F4A_7C15
    let first = (state ^ state >> 30) &* 0xBF58_476D_1CE4_E5B9
    let second = (first ^ first >> 27) &* 0x94D0_49BB_1331_11EB
    return values[Int((second ^ second >> 31) % UInt64(values.count))]
  }
}
