/// What one run has changed in a list of entries that other runs change too, such as a cookie jar.
package struct Changes<Entry: Hashable, Key: Hashable> {
  private let key: (Entry) -> Key
  /// New or changed, in the order in which they were given.
  private let written: [Entry]
  /// The keys of those, and of the entries that are gone.
  private let touched: Set<Key>

  package init(from before: [Entry], to after: [Entry], key: @escaping (Entry) -> Key) {
    let unchanged = Set(before)
    self.key = key
    written = after.filter { !unchanged.contains($0) }
    touched = Set(before.map(key)).subtracting(after.map(key)).union(written.map(key))
  }

  package var isEmpty: Bool { touched.isEmpty }

  /// The list as it is now, with this run's entries at its head.
  package func applied(to current: [Entry]) -> [Entry] {
    written + current.filter { !touched.contains(key($0)) }
  }
}
