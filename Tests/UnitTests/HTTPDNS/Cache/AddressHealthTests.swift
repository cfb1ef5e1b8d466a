import Base
import HTTPDNS
import Testing

struct AddressHealthTests {
  let fixture = CacheFixture()
  let addresses = ["192.0.2.1", "192.0.2.2", "192.0.2.3", "::1", "::2"].compactMap { IPAddress($0) }

  private func health() throws -> AddressHealth {
    AddressHealth(directory: try fixture.open(), scope: "")
  }

  private func order(_ health: AddressHealth, of server: Bytes = "a:443") -> [Int?] {
    health.order(addresses, of: server).map(addresses.firstIndex)
  }

  @Test func nextProcessTriesFailedAddressesLastForTenMinutes() throws {
    try health().record(failed: [addresses[1], addresses[0]], winner: nil, of: "a:443")
    #expect(order(try health()) == [2, 3, 4, 1, 0])
    #expect(order(try health(), of: "a:80") == [0, 3, 1, 4, 2])
    fixture.wall += 600
    #expect(order(try health()) == [0, 3, 1, 4, 2])
  }

  @Test func afterAnyRacesTheWinnerIsFirstTheLoserLastAndNoneIsLost() throws {
    var generator = SeededGenerator(seed: 12)
    let health = try health()
    for _ in 0..<100 {
      let field = addresses.shuffled(using: &generator)
      health.record(failed: [field[0]], winner: field[1], of: "a:443")
      let order = health.order(addresses, of: "a:443")
      #expect(order.first == field[1] && order.last == field[0])
      #expect(order.count == addresses.count && Set(order) == Set(addresses))
    }
  }
}
