import IPDirect
import Testing

struct ResendGuardTests {
  /// Whether the request may go a second time.
  private func permitsResend(hasResponse: Bool, status: Int? = nil, negotiatesLogin: Bool = false)
    -> Bool
  {
    var state = ResendGuard(negotiatesLogin: negotiatesLogin)
    let first = state.permitsSending { _ in true }
    #expect(first)
    if let status { state.receivedHead(status: status) }
    return state.permitsSending { $0 == 0 && hasResponse }
  }

  @Test func deadConnectionIsReplaced() { #expect(permitsResend(hasResponse: false)) }

  @Test func anyPartOfAResponseForbidsAResend() {
    #expect(!permitsResend(hasResponse: true, negotiatesLogin: true))
    #expect(!permitsResend(hasResponse: true, status: 200))
  }

  @Test func unlessTheResponseAsksForOne() {
    #expect(permitsResend(hasResponse: true, status: 417))
    #expect(permitsResend(hasResponse: true, status: 200, negotiatesLogin: true))
  }
}
