import Base
import Connect
import Curl
import IPDirect
import TLS

/// Finds out whether the handshakes with an address fail because of the name in them (SNI).
///
/// It makes three more: with the same name, with another, and with none. Each demands a certificate
/// for a name that cannot exist, so none sends a request, and none shows a client certificate.
struct ServerNameTest {
  private enum Name: CaseIterable { case same, other, omitted }

  /// A few addresses are enough to tell, and each costs three handshakes.
  private static let addressLimit = 8
  private static let timeLimit: Seconds = 5
  private static let otherName: Bytes = "ipcurl-probe.invalid"

  let context: DiagnosticContext
  let request: Request
  let port: Int

  /// Those that show a certificate only if the URL's name is not in the handshake.
  func addressesThatCutName(among failed: [IPAddress]) throws(Failure) -> [IPAddress] {
    let addresses = Array(failed.prefix(Self.addressLimit))
    guard !addresses.isEmpty, request.url.isHTTPS else { return [] }
    let client = try context.makeClient(Transport(), Log(trace: context.log.trace))
    defer { client.cancelTransfers(.interruption) }
    let names = Name.allCases
    let showsCertificate: [Bool?] = try client.loop.runBatch(
      of: addresses.count * names.count, pacer: context.pacer, progress: { _ in },
      start: { index, done throws(Failure) in
        let trial = try handshake(
          with: addresses[index / names.count], naming: names[index % names.count])
        client.sample(trial, options: DiagnosticOptions()) {
          done($0.record.failure?.code.concernsCertificate == true)
        }
      })
    return addresses.enumerated().filter { place, _ in
      let results = showsCertificate.dropFirst(place * names.count).prefix(names.count)
      return results.first == false && results.contains(true)
    }.map(\.element)
  }

  private func handshake(with address: IPAddress, naming name: Name) throws(Failure) -> Request {
    let given = request.options
    var options = RequestOptions()
    options.wantsHeadOnly = true
    options.pin = Pin([address])
    options.network.interface = given.network.interface
    options.network.proxy = ""
    options.tls = given.tls
    options.tls.clientCertificate = TLSOptions().clientCertificate
    options.maxTime = min(
      Self.timeLimit, given.connectTimeout ?? .infinity, given.maxTime ?? .infinity)
    var trust = TrustOptions()
    trust.verifyName = "invalid"
    trust.sendsServerName = name != .omitted
    let host = name == .other ? Self.otherName : request.url.host
    return Request(
      url: try URL("https://\(host):\(port)/"), options: options, trust: try TrustPolicy(trust))
  }
}
