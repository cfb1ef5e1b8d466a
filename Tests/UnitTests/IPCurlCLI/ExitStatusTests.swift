import Base
import Testing

@testable import IPCurlCLI

struct ExitStatusTests {
  private let refused = Failure(.couldNotConnect, "refused")
  private let failedCheck = Failure(.checkFailed, "check")

  @Test func lastResultCountsUnlessAFailureIsFinal() {
    var status = ExitStatus()
    status.record(refused, isFinal: false)
    status.record(nil, isFinal: true)
    #expect(status.failure == nil)
    status.record(failedCheck, isFinal: true)
    status.record(refused, isFinal: true)
    status.record(nil, isFinal: false)
    #expect(status.failure == failedCheck)
  }

  @Test func interruptionReplacesAFinalFailure() {
    var status = ExitStatus()
    status.record(failedCheck, isFinal: true)
    status.record(.interruption, isFinal: true)
    status.record(refused, isFinal: true)
    #expect(status.failure == .interruption)
  }
}
