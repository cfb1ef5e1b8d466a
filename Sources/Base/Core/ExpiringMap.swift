/// Values that each hold until some time. It is a value, and is told the time. Past its limit it starts
/// afresh, which keeps the memory of a long run flat.
package struct ExpiringMap<Key: Hashable, Value> {
  private let limit: Int
  private var entries: [Key: (value: Value, expiry: Seconds)] = [:]

  package init(limit: Int = 1024) { self.limit = limit }

  package func value(for key: Key, at now: Seconds) -> Value? {
    entries[key].flatMap { now < $0.expiry ? $0.value : nil }
  }

  package mutating func set(_ value: Value, for key: Key, until expiry: Seconds) {
    if entries.count >= limit { entries = [:] }
    entries[key] = (value, expiry)
  }

  package mutating func remove(_ key: Key) { entries[key] = nil }
}
