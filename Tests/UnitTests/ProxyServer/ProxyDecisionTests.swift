import Testing

@testable import Base
@testable import HTTPDNS
@testable import ProxyServer

struct ProxyDecisionTests {
  @Test(arguments: [
    (AddressSource.httpdns, Int?.some(600), true, 600.0), (.httpdns, 600, false, 30),
    (.cache, 5, false, 5),
    (.stale, 600, true, 30), (.fallback, nil, true, 30),
  ])
  func checkedAddressLasts(source: AddressSource, ttl: Int?, hasPassed: Bool, lifetime: Double) {
    var checked = CheckedAddresses()
    let candidate = Candidate(address: IPAddress("192.0.2.1"), source: source, timeToLive: ttl)
    checked.remember(candidate, for: "a", hasPassed: hasPassed, at: 100)
    #expect(checked.candidate(for: "a", at: 99.9 + lifetime) == candidate)
    #expect(checked.candidate(for: "a", at: 100 + lifetime) == nil)
    #expect([129, 130].map { checked.isDueForCheck("a", at: $0) } == [false, lifetime > 30])
  }

  @Test(arguments: [("home", 10.001, false), ("office", 10, true), ("home", 70, true)])
  func otherNetworkAndSleepAreChanges(network: String, timeSlept: Double, isChange: Bool) {
    let earlier = MachineState(network: "home", files: [], timeSlept: 10)
    #expect(
      MachineState(network: network, files: [], timeSlept: timeSlept).differs(from: earlier)
        == isChange)
  }

  @Test(arguments: 1...12) func oddResponseReadsAlikeInPiecesOfAnySize(size: Int) throws {
    let text: Bytes =
      "http/1.1 200 OK\nContent-Length : 2\nA: b\n c\nno colon\nContent-Length: 2\r\n\r\nok"
    let reader = MessageReader(.response(toMethod: "GET"))
    var sent = Bytes()
    for position in stride(from: 0, to: text.count, by: size) {
      let piece = try reader.read(text.dropping(position).taking(size))
      sent += (piece.head?.forwardedResponse(closesConnection: false) ?? "") + piece.body
    }
    #expect(sent == "HTTP/1.1 200 OK\r\nA: b c\r\nContent-Length: 2\r\n\r\nok")
  }

  @Test(arguments: 1...12) func requestReadsAlikeInPiecesOfAnySize(size: Int) throws {
    let text: Bytes =
      "QUERY http://a.example?q HTTP/1.1\r\nEmpty:\r\nName: a b\r\nContent-Length: 5\r\n\r\nhelloGET"
    let reader = MessageReader(.request)
    var (sent, position) = (Bytes(), 0)
    while position < text.count {
      let piece = try reader.read(text.dropping(position).taking(size))
      if let head = piece.head { sent += try ProxyRequest(head).forwardedHead(proxyLines: nil) }
      sent += piece.body
      position = piece.rest == nil ? position + size : .max
    }
    #expect(
      sent
        == "QUERY /?q HTTP/1.1\r\nHost: a.example\r\nEmpty: \r\nName: a b\r\nContent-Length: 5\r\n\r\nhello"
    )
  }
}
