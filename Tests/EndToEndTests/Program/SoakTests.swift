import Lab
import Testing

@Suite(.sideBySide, .isolated) struct SoakTests {
  /// `make soak` runs the long one.
  @Test(.tags(.lengthy)) func noSingleFaultLeadsToTheHijacker() throws {
    let soak = try Soak(cases: 0..<40)
    #expect(soak.failures == [] && soak.hijackedRequests == 0)
    #expect(soak.faults.count > 10)
  }
}
