import Base
import HTTPDNS
import Testing

private typealias Row = Scenario<ProofState, ProofState.Event, ProofState.Action>

private let intranet = IPAddress("10.0.0.7")!
private let portal = IPAddress("192.168.0.1")!
private let site = Given.v4(1)
private let stranger = Given.v4(66)

private func proof(of addresses: IPAddress..., last: [IPAddress] = [], wasDenied: Bool = false)
  -> ProofState
{
  ProofState(of: addresses, evidence: (lastAnswer: last, wasDenied: wasDenied))
}

private var rows: [Row] {
  [
    Row(
      "the resolvers' last answer is proof, for its own addresses only",
      proof(of: stranger, site, last: [site]), [(0, .started, [.finish([site])])]),
    Row(
      "a public address needs a handshake", proof(of: stranger, site),
      [
        (0, .started, [.tryHandshakes([stranger, site])]),
        (1, .handshakesEnded(site), [.finish([site])]),
      ]),
    Row(
      "without one there is no proof", proof(of: stranger),
      [(0, .started, [.tryHandshakes([stranger])]), (1, .handshakesEnded(nil), [.finish([])])]),
    Row(
      "a private address is an intranet's", proof(of: intranet, stranger),
      [(0, .started, [.askRandomName]), (1, .randomNameAnswered([]), [.finish([intranet])])]),
    Row(
      "unless the resolvers have given another", proof(of: intranet, last: [site]),
      [(0, .started, [.tryHandshakes([intranet])])]),
    Row(
      "so is any address of a name that they deny", proof(of: stranger, wasDenied: true),
      [(0, .started, [.askRandomName]), (1, .randomNameAnswered([]), [.finish([stranger])])]),
    Row(
      "one other address for every random name does not matter", proof(of: intranet),
      [
        (0, .started, [.askRandomName]), (1, .randomNameAnswered([portal]), [.askRandomName]),
        (2, .randomNameAnswered([portal]), [.askRandomName]),
        (3, .randomNameAnswered([portal]), [.askRandomName]),
        (4, .randomNameAnswered([portal]), [.finish([intranet])]),
      ]),
    Row(
      "addresses that change from one random name to the next do", proof(of: intranet),
      [
        (0, .started, [.askRandomName]), (1, .randomNameAnswered([portal]), [.askRandomName]),
        (2, .randomNameAnswered([stranger]), [.tryHandshakes([intranet])]),
      ]),
    Row(
      "an address that a random name gets too is not", proof(of: portal, wasDenied: true),
      [
        (0, .started, [.askRandomName]),
        (1, .randomNameAnswered([portal]), [.tryHandshakes([portal])]),
      ]),
    Row(
      "silence about the random name shows nothing", proof(of: intranet),
      [(0, .started, [.askRandomName]), (3, .randomNameTimedOut, [.tryHandshakes([intranet])])]),
    Row(
      "0.0.0.0 never has proof", proof(of: IPAddress("0.0.0.0")!, wasDenied: true),
      [(0, .started, [.finish([])])]),
  ]
}

struct ProofStateTests {
  @Test(arguments: rows) fileprivate func decides(row: Row) {
    var state = row.setup
    for (number, step) in row.steps.enumerated() {
      let action = state.handle(step.event)
      #expect([action] == step.actions, "step \(number)")
    }
  }

  @Test(arguments: [
    ("10.255.0.1", true), ("172.31.0.1", true), ("172.32.0.1", false), ("192.168.9.9", true),
    ("100.64.0.1", true), ("127.0.0.2", true), ("169.254.0.1", true), ("198.18.0.1", false),
    ("::1", true), ("fd00::1", true), ("fe80::1", true), ("::ffff:10.0.0.1", true),
    ("2001:db8::1", false), ("8.8.8.8", false),
  ])
  func privateAddresses(text: Bytes, isPrivate: Bool) {
    #expect(IPAddress(text)?.isPrivate == isPrivate)
  }

  @Test(arguments: [
    ("www.example.com", "com"), ("a.example.co.uk", "co.uk"), ("me.github.io", "io"),
    ("wiki.corp.internal", "internal"), ("nas", "nas"),
  ])
  func randomNameGoesUnderThePublicSuffix(name: Bytes, suffix: Bytes) throws {
    #expect(PublicSuffixList.suffix(of: try Hostname(name)) == suffix)
  }
}
