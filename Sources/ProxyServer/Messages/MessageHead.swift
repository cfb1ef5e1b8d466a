import Base
import Curl

/// The head of an HTTP/1 request or response.
struct MessageHead {
  /// How the end of the body is found.
  enum Framing { case length, chunks, connectionClose }

  /// These concern one connection, so a proxy does not pass them on (RFC 9110, 7.6.1).
  private static let hopByHopNames: Set<Bytes> = [
    "connection", "keep-alive", "proxy-authenticate", "proxy-authentication-info",
    "proxy-authorization", "proxy-connection", "te",
  ]
  /// `Connection` cannot remove these, because the next hop would then misread the body.
  private static let framingNames: Set<Bytes> = ["content-length", "transfer-encoding"]

  /// Of a request.
  var method: Bytes = ""
  var target: Bytes = ""
  /// Of a response.
  var status = 0
  var reason: Bytes = ""

  var isHTTP10 = false
  var headers: [Header] = []
  var framing = Framing.length
  /// Its sender may use the connection for another message.
  var keepsAlive = false
  /// A request asks for another protocol, or a response switches to one.
  var upgrades = false

  /// The header lines for the next hop. An upgrade keeps the headers that `Connection` lists.
  var forwardedLines: [Bytes] {
    let listed = headers.values("Connection").flatMap { $0.fields(",") }.map(\.trimmed)
    var dropped = Self.hopByHopNames
    if !upgrades {
      dropped.formUnion(Set(listed.map(\.lowercased) + ["upgrade"]).subtracting(Self.framingNames))
    }
    let lines = headers.filter { !dropped.contains($0.name.lowercased) }.map(\.line)
    guard upgrades else { return lines }
    // Upgrade comes first, because a parser may stop reading the list at an entry that is not valid.
    dropped.formUnion(["upgrade", ""])
    let options = ["Upgrade"] + listed.filter { !dropped.contains($0.lowercased) }
    return lines + ["Connection: " + options.joined(by: ", ")]
  }

  /// The head of a response as the client gets it.
  func forwardedResponse(closesConnection: Bool) -> Bytes {
    let ending: [Bytes] = closesConnection ? ["Connection: close"] : []
    return (["HTTP/1.1 \(status) \(reason)"] + forwardedLines + ending).asHead
  }

  /// The lines of a chunked body's trailer for the next hop.
  static func forwardedLines(ofTrailer fields: [Header]) -> [Bytes] {
    let dropped = hopByHopNames.union(framingNames)
    return fields.filter { !dropped.contains($0.name.lowercased) }.map(\.line)
  }
}

extension Header {
  var line: Bytes { "\(name): \(value)" }
}

extension [Bytes] {
  /// The lines with their ends, and the empty line after them.
  var asHead: Bytes { (self + ["", ""]).joined(by: "\r\n") }
}
