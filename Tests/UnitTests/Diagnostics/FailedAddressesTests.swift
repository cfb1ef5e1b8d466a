import Base
import Testing

@testable import Diagnostics

struct FailedAddressesTests {
  func answer(_ address: Bytes, ttl: Int?) -> LookupAnswer {
    LookupAnswer(addresses: IPAddress(address).map { [$0] } ?? [], timeToLive: ttl)
  }

  @Test(
    arguments: [(30, 129, 1), (30, 130, 0), (0, 100, 0), (nil, 159, 1), (nil, 160, 0)]
      as [(Int?, Seconds, Int)])
  func addressIsKeptWhileItsTTLLasts(ttl: Int?, now: Seconds, count: Int) {
    var failed = FailedAddresses()
    let answers = [answer("192.0.2.1", ttl: ttl)]
    failed.add(AddressOrigin.all(in: answers), answers: answers, at: 100)
    failed.add([], answers: [answer("192.0.2.2", ttl: 600)], at: 100)
    #expect(failed.live(at: now).count == count)
    #expect(failed.roundsNeeded == 3)
  }

  @Test func laterAnswerRenewsTheAddress() {
    var failed = FailedAddresses()
    let answers = [answer("192.0.2.1", ttl: 30)]
    failed.add(AddressOrigin.all(in: answers), answers: answers, at: 0)
    failed.add([], answers: answers, at: 20)
    #expect(failed.live(at: 49).count == 1)
  }

  @Test func oneRoundIsEnoughUntilAnAddressFails() {
    var failed = FailedAddresses()
    failed.add([], answers: [answer("192.0.2.1", ttl: 30)], at: 0)
    #expect(failed.roundsNeeded == 1)
    #expect(failed.live(at: 0).isEmpty)
  }
}
