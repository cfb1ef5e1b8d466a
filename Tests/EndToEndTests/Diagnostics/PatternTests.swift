import Foundation
import Lab
import Testing

/// `--expect-match` and `--expect-no-match`.
@Suite(.sideBySide) struct PatternTests {
  /// 系统错误 in GB 2312.
  static let chinese = Data([0xCF, 0xB5, 0xCD, 0xB3, 0xB4, 0xED, 0xCE, 0xF3])

  let client: Client

  init() throws { client = try Client(MockResolver()) }

  func check(_ body: Data, type: String = "text/plain", _ arguments: String...) throws -> Outcome {
    let server = try WebServer { _ in Reply(headers: ["Content-Type: \(type)"], body: body) }
    return try client.fetch("--out-null", arguments, server.url())
  }

  @Test(arguments: [
    ("1.4.20\n", #"^1\.4\.2$"#, false), ("v\r\n1.4.2\r\n", #"^1\.4\.2$"#, true),
    ("a\0error", "error", true),
    ("a\0b\nxy", "^x.*y$", true), ("x\ny", "x.*y", false), ("b", "a+|^b", true),
    ("cb", "a+|^b", false),
    ("a)]", #"a\)[]]+"#, true), ("n 12", "[[:alpha:](]+ [0-9]{2}", true), ("a\n", "^$", true),
    ("errors=12", #"errors=[\d]+"#, true), ("部署失败", "失败了?", true), ("成功", "^..$", true),
    ("部署成功", "[失败]", false), ("发生Error了", #"\bError\b"#, true), ("a\\<", #"a\\<"#, true),
    ("中{ a}", #"\x{4e2d}{1,}{ a}"#, true),
  ])
  func patternReadsCharactersAndLines(body: String, pattern: String, matches: Bool) throws {
    #expect(try check(Data(body), "--expect-match", pattern).code == (matches ? 0 : 110))
    #expect(try check(Data(body), "--expect-no-match", pattern).code == (matches ? 110 : 0))
  }

  @Test(arguments: [
    (#"\<error"#, #"\b"#), (#"error\>"#, #"\b"#), (#"\`a"#, #"\A"#), (#"a\'"#, #"\z"#),
    ("a{,3}", "{2}"), ("5[0-9]{2", "{2}"), ("a{1, 3}", "{2}"),
  ])
  func spellingThatWouldChangeItsMeaningIsRefused(pattern: String, advice: String) throws {
    let outcome = try check(Data("error"), "--expect-no-match", pattern)
    #expect(outcome.code == 2 && outcome.err.contains("write \(advice)"), "\(outcome)")
  }

  @Test(arguments: [
    ("text/html; charset=gb2312", ""), (#"text/plain;Charset="GBK""#, ""),
    ("text/html", "<meta charset=gb2312>"),
  ])
  func bodyIsDecodedByItsDeclaredCharset(type: String, start: String) throws {
    let body = Data(start) + Self.chinese
    let found = try check(body, type: type, "--expect-no-match", "错误")
    let cause = LoadedLibcurl.isStatic ? "no converter" : "系统错误"
    #expect(found.code == 110 && found.mentions(cause), "\(found)")
    let exit = LoadedLibcurl.isStatic ? 110 : 0
    #expect(try check(body, type: type, "--expect-no-match", "成功").code == exit)
    #expect(try check(body, type: type, "--expect-match", "错误$").code == exit)
  }

  @Test(arguments: [
    (chinese, "text/plain", "not UTF-8"), (chinese, "text/plain; charset=utf-8", "not UTF-8"),
    (Data("fine"), "text/plain; charset=klingon", "klingon"),
    (Data([0xCF]), "text/plain; charset=gbk", "gb18030"),
    (Data("成功"), "text/plain; charset=iso-8859-1", "a match"),
  ])
  func bodyThatIsNotAsDeclaredNeverPassesByMistake(body: Data, type: String, cause: String) throws {
    let outcome = try check(body, type: type, "--expect-no-match", "成功")
    #expect(outcome.code == 110 && outcome.mentions(cause), "\(outcome)")
  }

  @Test(arguments: [
    (Data("can") + [0x92] + Data("t"), "can’t"), (Data("<meta charset=gb2312>") + chinese, "错误"),
  ])
  func pageThatIsDeclaredAsLatin1IsAlsoReadAsBrowsersDo(body: Data, pattern: String) throws {
    #expect(
      try check(body, type: "text/html; charset=ISO-8859-1", "--expect-no-match", pattern).code
        == 110)
  }

  @Test func textIsStillFoundInABodyThatCannotBeDecoded() throws {
    #expect(try check(Self.chinese + Data(" ok"), "--expect-match", "ok$").code == 0)
  }

  @Test func utf16IsReadWithoutAConverter() throws {
    let body = try #require("部署失败".data(using: .utf16))
    #expect(try check(body, "--expect-match", "^部署失败$").code == 0)
  }

  @Test func chunkSizesNeverHideAMatch() throws {
    let server = try WebServer { _ in
      .raw("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\ner\r\n3\r\nror\r\n0\r\n\r\n")
    }
    let outcome = try client.fetch("--raw", "--expect-no-match", "error", server.url())
    #expect(outcome.code == 110 && outcome.mentions("--raw"), "\(outcome)")
  }

  /// Without a limit, each of these would take hours.
  @Test(arguments: ["(a|b)*a(a|b){20}c", "[ab]*+[cd]", "(a|b|ab)*[cd]"])
  func searchThatTakesTooLongFails(pattern: String) throws {
    let body = String(repeating: "abbab", count: 400_000)
    let outcome = try check(Data(body), "-m", "3", "--expect-no-match", pattern)
    #expect(outcome.code == 110 && outcome.mentions("given up"), "\(outcome)")
  }

  @Test func usualPatternCopesWithTheLargestLine() throws {
    let body = "<h1>" + String(repeating: "word ", count: 1_600_000)
    let outcome = try check(
      Data(body), "--expect-no-match", "<h1>.*error|fatal", "--expect-match", "^<h1>.* $")
    #expect(outcome.code == 0, "\(outcome)")
  }
}
