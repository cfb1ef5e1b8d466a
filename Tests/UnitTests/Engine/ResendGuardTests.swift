import IPDirect
import Testing

struct ResendGuardTests {
  /// Whether the request may go a second time, after these events.
  private func permitsResend(
    negotiatesLogin: Bool = false, hasLostResponse: Bool = false,
    after events: (inout ResendGuard) -> Void = { _ in }
  ) -> Bool {
    var state = ResendGuard(negotiatesLogin: negotiatesLogin)
    let first = state.permitsSending { _ in true }
    #expect(first)
    events(&state)
    return state.permitsSending { $0 == 0 && hasLostResponse }
  }

  @Test func deadConnectionIsReplaced() { #expect(permitsResend()) }

  @Test func anyPartOfAResponseForbidsAResend() {
    #expect(!permitsResend(hasLostResponse: true))
    #expect(!permitsResend { $0.receivedHeaderLine() })
    #expect(!permitsResend { $0.receivedHead(status: 200) })
  }

  @Test func unlessTheResponseAsksForOne() {
    #expect(permitsResend { $0.receivedHead(status: 417) })
    #expect(permitsResend(negotiatesLogin: true) { $0.receivedHead(status: 200) })
  }
}
