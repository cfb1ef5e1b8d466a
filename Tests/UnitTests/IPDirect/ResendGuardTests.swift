import Base
import IPDirect
import Testing

struct ResendGuardTests {
  /// Whether the request may go a second time.
  private func permitsResend(
    hasResponse: Bool = false, status: Int? = nil, negotiatesLogin: Bool = false,
    isSafeMethod: Bool = true, note: Bytes = "", hasError: Bool = false
  ) -> Bool {
    var state = ResendGuard(isSafeMethod: isSafeMethod, negotiatesLogin: negotiatesLogin)
    let first = state.permitsSending(hasError: false) { _ in true }
    #expect(first)
    state.receivedNote(note)
    if let status { state.receivedHead(status: status) }
    return state.permitsSending(hasError: hasError) { $0 == 0 && hasResponse }
  }

  @Test func deadConnectionIsReplaced() { #expect(permitsResend(hasResponse: false)) }

  @Test func unsafeRequestThatNeverLeftGoesOnceMore() {
    var state = ResendGuard(isSafeMethod: false, negotiatesLogin: false)
    _ = state.permitsSending(hasError: false) { _ in false }
    state.noteNotSent()
    let permits = (0..<2).map { _ in state.permitsSending(hasError: true) { _ in false } }
    #expect(permits == [true, false])
  }

  @Test func anyPartOfAResponseForbidsAResend() {
    #expect(!permitsResend(hasResponse: true, negotiatesLogin: true))
    #expect(!permitsResend(hasResponse: true, status: 200))
  }

  @Test func unlessTheResponseAsksForOne() {
    #expect(permitsResend(hasResponse: true, status: 417))
    #expect(permitsResend(hasResponse: true, status: 200, negotiatesLogin: true))
    #expect(permitsResend(hasResponse: true, status: 401, isSafeMethod: false))
  }

  @Test(arguments: [
    ("We are completely uploaded and fine\n", false, false),
    ("Using Stream ID: 3 (easy handle 0x1)\n", false, true),
    ("Using Stream ID: 3 (easy handle 0x1)\n", true, false),
    ("[HTTP/2] [3] OPENED stream for https://a/refused by server\n", false, false),
    ("HTTP/2 stream 3 refused by server, try again on a new connection\n", false, true),
  ])
  func unsafeRequestIsResentOnlyIfItWasRefused(note: Bytes, hasError: Bool, isResent: Bool) {
    #expect(permitsResend(isSafeMethod: false, note: note, hasError: hasError) == isResent)
  }
}
