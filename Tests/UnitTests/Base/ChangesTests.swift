import Base
import Testing

struct ChangesTests {
  /// An entry is a letter, which is its key, and a digit.
  @Test(arguments: [
    ("a1", "a1 b1", "a1 c1", "b1 a1 c1"), ("a1 b1", "a1", "a1 b1 c1", "a1 c1"),
    ("a1", "a1", "a2", "a2"), ("a1", "a1", "", ""), ("a1", "a2", "a3", "a2"), ("a1", "", "a3", ""),
  ])
  func onlyThisRunsChangesAreApplied(before: Bytes, after: Bytes, current: Bytes, merged: Bytes) {
    let changes = Changes(from: before.words, to: after.words, key: \.first)
    #expect(changes.applied(to: current.words) == merged.words)
  }
}
