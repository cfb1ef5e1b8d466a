import Foundation

/// RFC 8484, by GET or POST.
package struct DoHService: Service {
  package let needsTLS = true
  private let headers: [String]
  private let refusalOfGET: Int?

  /// - Parameters:
  ///   - headers: Added to each answer, such as `"Age: 250"`.
  ///   - refusalOfGET: The status that a server that takes only POST gives to a GET.
  package init(headers: [String] = [], refusalOfGET: Int? = nil) {
    self.headers = headers
    self.refusalOfGET = refusalOfGET
  }

  package func spec(origin: String) -> String { "\(origin)/dns-query" }

  package func respond(to request: Request, from zone: Zone, now: Int) -> Reply {
    guard request.path == "/dns-query" else { return Reply(status: 404) }
    if let refusalOfGET, request.method == "GET" { return Reply(status: refusalOfGET) }
    let message = request.method == "POST" ? request.body : request.query["dns"].flatMap(decode)
    guard let query = message.flatMap(DNSQuery.init) else { return Reply(status: 400) }
    return Reply(
      headers: ["Content-Type: application/dns-message"] + headers, body: query.reply(from: zone))
  }

  /// Takes only base64url without padding, as the RFC demands.
  private func decode(_ text: String) -> Data? {
    guard !text.contains(where: "+/=".contains) else { return nil }
    let standard = String(text.map { $0 == "-" ? "+" : $0 == "_" ? "/" : $0 })
    return Data(base64Encoded: standard + String(repeating: "=", count: -text.count & 3))
  }
}

extension Service where Self == DoHService {
  package static var doh: DoHService { DoHService() }
}
