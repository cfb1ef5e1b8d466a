import Base
import Curl
import Testing

@testable import IPDirect

struct HSTSStoreTests {
  private let store = HSTSStore()

  private func load(_ text: Bytes) throws -> [String] {
    let file = try File(holding: text)
    var warnings: [String] = []
    try withExtendedLifetime(file) { try store.load(file.reopeningPath) { warnings.append($0) } }
    return warnings
  }

  private func isUpgraded(_ host: Bytes) throws -> Bool {
    let upgraded = store.upgrade(try URL("http://\(host)/path"))
    #expect(upgraded == nil || upgraded?.text == "https://\(host)/path")
    return upgraded != nil
  }

  @Test(
    arguments: [
      (#"  A.example. "Sat, 01 Jan 2101 00:00:00 GMT""#, #"a.example "21010101 00:00:00""#),
      (#".b.example "unlimited""#, #".b.example "unlimited""#),
      ("undated.example", nil), (#"misdated.example "soon""#, nil),
      (#"*.a.example "unlimited""#, nil),
    ] as [(Bytes, Bytes?)])
  func lineIsWrittenAsCurlWritesIt(line: Bytes, written: Bytes?) {
    #expect(HSTSEntry(line: line)?.line == written)
  }

  @Test(
    arguments: [
      ("a.example", true), ("A.example.", true), ("sub.a.example", false), ("sub.b.example", true),
      ("ab.example", false), ("expired.example", false), ("twice.example", true),
    ] as [(Bytes, Bool)])
  func listedHostsAreUpgraded(host: Bytes, expected: Bool) throws {
    let warnings = try load(
      """
      # A comment
      a.example "20990101 00:00:00"
      .b.example "unlimited"
      expired.example "20010101 00:00:00"
      twice.example "20010101 00:00:00"
      twice.example "20990101 00:00:00"
      undated.example
      """)
    #expect(warnings.count == 1)
    #expect(try isUpgraded(host) == expected)
  }

  @Test(
    arguments: [
      ("max-age=60", #"a.example "19700101 00:01:00""#),
      (#" includeSubDomains ; MAX-AGE = "60"; preload"#, #".a.example "19700101 00:01:00""#),
      ("max-age=99999999999999999999999", #"a.example "unlimited""#),
      ("max-age=60 includeSubDomains", #".a.example "19700101 00:01:00""#),
      ("max-age=60; includeSubDomains, preload", #".a.example "19700101 00:01:00""#),
      ("max-age=60, max-age=60", #"a.example "19700101 00:01:00""#),
      ("max-age=1; max-age=2", nil), ("max-age=-1", nil), ("max-age=", nil),
      ("includeSubDomains", nil),
    ] as [(Bytes, Bytes?)])
  func headerNeedsOneValidAge(value: Bytes, line: Bytes?) {
    #expect(HSTSEntry(host: "A.example", header: value, at: 0)?.line == line)
  }

  @Test(arguments: [("https://a.example/", true), ("http://a.example/", false)] as [(Bytes, Bool)])
  func onlyHTTPSTeachesAHost(url: Bytes, isLearnt: Bool) throws {
    store.learn(from: "Strict-Transport-Security: max-age=60\r\n", of: try URL(url))
    #expect(try isUpgraded("a.example") == isLearnt)
  }

  @Test func ageOfZeroRemovesAHost() throws {
    _ = try load(#"a.example "unlimited""#)
    store.learn(from: "strict-transport-security: max-age=0\r\n", of: try URL("https://a.example/"))
    #expect(try !isUpgraded("a.example"))
  }
}
