import Lab
import Testing

@Suite(.isolated) struct SoakTests {
  /// `make soak` runs the long one.
  @Test func noSingleFaultLeadsToTheHijacker() throws {
    let soak = try Soak(cases: 0..<40)
    #expect(soak.failures == [] && soak.hijackedRequests == 0)
    #expect(soak.faults.count > 10)
  }
}
