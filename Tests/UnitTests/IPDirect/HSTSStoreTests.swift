import Base
import Curl
import Testing

@testable import IPDirect

struct HSTSStoreTests {
  private let text: Bytes = """
    # A comment
      a.example. "20990101 00:00:00"
    .b.example "unlimited"
    A.EXAMPLE "Sat, 01 Jan 2101 00:00:00 GMT"
    a.example "20980101 00:00:00"
    expired.example "20010101 00:00:00"
    undated.example
    misdated.example "soon"
    """
  private let entries = [
    HSTSEntry(host: "a.example", includesSubdomains: false, expiry: 4_133_980_800),
    HSTSEntry(host: "b.example", includesSubdomains: true, expiry: nil),
  ]

  @Test func fileGivesEachLiveHostOnceWithItsLatestExpiry() {
    #expect(HSTSFile.entries(in: text, at: 1_700_000_000) == entries)
  }

  @Test func fileIsWrittenAsCurlWritesIt() {
    #expect(
      HSTSFile.text(of: entries).fields("\n").dropFirst() == [
        #"a.example "21010101 00:00:00""#, #".b.example "unlimited""#, "",
      ])
  }

  @Test func libcurlGivesBackWhatItWasGiven() throws {
    let share = ShareHandle(withHSTS: true)
    let tooLong = HSTSEntry(
      host: Bytes(String(repeating: "a", count: 5000)), includesSubdomains: false, expiry: nil)
    try share.addHSTSEntries([tooLong] + entries)
    #expect(try share.hstsEntries() == entries)
  }

  @Test(
    arguments: [
      ("a.example", true), ("A.example.", true), ("sub.a.example", false), ("sub.b.example", true),
      ("c.example", false),
    ] as [(Bytes, Bool)])
  func listedHostsAreUpgraded(host: Bytes, isUpgraded: Bool) throws {
    let share = ShareHandle(withHSTS: true)
    try share.addHSTSEntries(entries)
    let upgraded = HSTSStore(share: share).upgrade(try URL("http://\(host)/path"))
    #expect(upgraded?.text == (isUpgraded ? "https://\(host)/path" : nil))
  }
}
