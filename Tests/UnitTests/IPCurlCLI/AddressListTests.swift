import Base
import Testing

@testable import IPCurlCLI

struct AddressListTests {
  @Test(
    arguments: [
      ("IP 地址,已发送,平均延迟\n192.0.2.1,4,120.50\n192.0.2.2,4,99.1", "192.0.2.1, 192.0.2.2", [], 0),
      (
        "192.0.2.1:443#HK\n[2001:db8::1]:8443 # b\n# 192.0.2.9", "192.0.2.1, 2001:db8::1",
        [443, 8443], 0
      ),
      ("192.0.2.1/32;2001:db8::1/128", "192.0.2.1, 2001:db8::1", [], 0),
      ("\"edge\";\"192.0.2.1\"\n192.0.2.1 www.example.com", "192.0.2.1", [], 0),
      ("192.0.2\n192.0.2.1", "192.0.2.1", [], 1), ("192.0.2.1 192.0.2.256", "192.0.2.1", [], 1),
      ("address\nedge.example\n192.0.2.1\n192.0.2.2:https", "192.0.2.1", [], 2),
    ] as [(Bytes, String, Set<Int>, Int)])
  func everyFieldThatIsAnAddressCounts(
    text: Bytes, addresses: String, ports: Set<Int>, warnings: Int
  ) throws {
    let list = try AddressList(text, at: "edges")
    #expect(list.addresses.listed == addresses)
    #expect(list.ports == ports)
    #expect(list.warnings.count == warnings)
  }

  @Test(arguments: ["192.0.2.0/24", "2001:db8::/64"])
  func widerNetworkIsRefusedByName(network: Bytes) {
    let failure = #expect(throws: Failure.self) {
      try AddressList("192.0.2.1\n\(network)", at: "edges")
    }
    #expect(failure?.message.hasPrefix("edges:2: \(network) is a network") == true)
  }
}
