import Base
import Testing

struct NAT64PrefixTests {
  private func prefix(from answer: String) -> NAT64Prefix? {
    NAT64Prefix(discoveredIn: [IPAddress(Bytes(answer))!])
  }

  /// The mapped addresses are the examples of RFC 6052, section 2.4.
  @Test(arguments: [
    ("2001:db8:c000:aa::", "2001:db8:c000:221::"),
    ("2001:db8:1c0:0:aa::", "2001:db8:1c0:2:21::"),
    ("2001:db8:122:c000:0:ab00::", "2001:db8:122:c000:2:2100::"),
    ("2001:db8:122:3c0:0:aa::", "2001:db8:122:3c0:0:221::"),
    ("2001:db8:122:344:c0:0:aa00::", "2001:db8:122:344:c0:2:2100::"),
    ("64:ff9b::192.0.0.171", "64:ff9b::192.0.2.33"),
  ])
  func mapsIntoAPrefixOfEachLength(answer: String, mapped: String) {
    #expect(prefix(from: answer)?.map(Given.v4(33)) == IPAddress(Bytes(mapped))!)
  }

  @Test(arguments: ["192.0.0.170", "::ffff:192.0.0.170", "2001:db8::66", "::1"])
  func otherAnswersShowNoPrefix(answer: String) { #expect(prefix(from: answer) == nil) }
}
