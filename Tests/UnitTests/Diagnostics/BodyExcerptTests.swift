import Base
import Testing

@testable import Diagnostics

struct BodyExcerptTests {
  @Test(arguments: [
    (#"{"token": "a,b\"c","user":"x"}"#, #"{"token": "***","user":"x"}"#),
    ("api_key=abc&page=2", "api_key=***&page=2"),
    ("password:\n\ttwo words\nnext", "password: *** next"),
    (#"{"auth":{"a":['x']},"tokens":["y"],"n":1}"#, #"{"auth":***,"tokens":***,"n":1}"#),
    (#"{"request":"{\"password\":\"x\"}"}"#, #"{"request":"{\"password\":\"***\"}"}"#),
    ("<token>x</token> <a>b</a>", "<token>***</token> <a>b</a>"),
    ("the token has expired", "the token has expired"),
    ("AuthenticationException: db-3 refused", "AuthenticationException: db-3 refused"),
  ])
  func valueThatIsNamedLikeASecretIsMasked(text: Bytes, excerpt: String) {
    #expect(BodyExcerpt.of(start: text, contentType: nil) == excerpt)
  }

  @Test(arguments: [10, 40, 60, 80, 5000])
  func secretBeforeAMatchIsMaskedWhateverItsLength(length: Int) throws {
    let text: Bytes = #"{"password":"\#(String(repeating: "Z", count: length))","status":"error"}"#
    let excerpt = BodyExcerpt.of(text, around: try #require(text.offset(of: "error")))
    #expect(excerpt == #"{"password":"***","status":"error"}"#)
  }

  @Test func pageIsShownAsItsText() {
    let page: Bytes = """
      <!DOCTYPE html><title>503</title><style>p > a {}</style><script>if (a<b) c="<p>x"</script>
      <input name="csrf_token" value="hunter2"><p>Database down</p>
      """
    #expect(BodyExcerpt.of(start: page, contentType: "text/html") == "503 Database down")
  }

  @Test(arguments: ["", " \n", Bytes([0x89, 0x50, 0, 0, 1])])
  func bodyWithoutTextHasNone(body: Bytes) {
    #expect(BodyExcerpt.of(start: body, contentType: nil) == nil)
  }
}
