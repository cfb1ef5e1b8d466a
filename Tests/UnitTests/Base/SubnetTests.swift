import Base
import Testing

struct SubnetTests {
  @Test(arguments: [
    ("192.0.2.77/26", "192.0.2.64/26"), ("192.0.2.1", "192.0.2.1/32"), ("9.9.9.9/0", "0.0.0.0/0"),
    ("2001:DB8:ffff::1/33", "2001:db8:8000::/33"), ("192.0.2.0/33", nil), ("::/129", nil),
    ("192.0.2.0/", nil), ("192.0.2.0/-1", nil), ("192.0.2/24", nil), ("/8", nil),
  ])
  func reads(text: Bytes, expected: String?) { #expect(Subnet(text)?.description == expected) }

  @Test(arguments: [4, 16]) func onlyTheBitsOfThePrefixCount(size: Int) throws {
    var generator = SeededGenerator(seed: 3)
    for length in 0...8 * size {
      let octets = generator.octets(size)
      let address = try #require(IPAddress(octets: octets))
      let subnet = try #require(Subnet(address, prefixLength: length))
      #expect(Subnet(Bytes(subnet.description)) == subnet)
      for bit in [length - 1, length] where (0..<8 * size).contains(bit) {
        var other = octets
        other[bit / 8] ^= 0x80 >> (bit % 8)
        #expect(subnet.contains(try #require(IPAddress(octets: other))) == (bit == length))
      }
    }
  }

  @Test func familiesDoNotMix() throws {
    #expect(!(try #require(Subnet("0.0.0.0/0"))).contains(try #require(IPAddress("::1"))))
  }
}
