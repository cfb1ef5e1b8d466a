import Base

@testable import ProxyServer

extension FuzzTarget {
  static let proxy = FuzzTarget(
    "proxy",
    [
      (
        [
          "CONNECT [::1]:443 HTTP/1.1\r\nProxy-Authorization: Basic eA==\r\n\r\nrest",
          "GET http://u@a.example:81/p?q HTTP/1.0\r\nConnection: Upgrade, A\r\nUpgrade: b\r\n\r\n",
          "PUT http://a/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;x\r\na\r\n0\r\nA: b\r\n\r\n",
          "POST http://a HTTP/1.1\r\nContent-Length: 2\r\nConnection: content-length\r\n\r\nab",
        ],
        { input in
          let (head, body) = try wholeMessage(input, of: .request)
          let request = try ProxyRequest(head)
          _ = request.hasLogin("x")
          guard !request.isTunnel else { return }
          let sent = request.forwardedHead(proxyLines: nil) + body
          guard let again = try? MessageReader(.request).read(sent) else {
            return require(false, "what is sent on can be read")
          }
          require(again.rest == "" && again.body == body, "the server finds the same end")
          let names = again.head?.headers.map(\.name.lowercased) ?? []
          require(!names.contains("proxy-authorization"), "the proxy's login stays here")
          require(names.count { $0 == "host" } == 1, "there is one Host")
        }
      ),
      (
        [
          "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok",
          "HTTP/1.1 304 \r\nContent-Length: 2\r\n\r\n",
          "HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n1\r\na\r\n0\r\n\r\n",
        ],
        { input in
          let (head, _) = try wholeMessage(input, of: .response(toMethod: "GET"))
          let sent = head.forwardedResponse(closesConnection: false)
          require(sent.offset(of: "\r\n\r\n") == sent.count - 4, "a head stays one head")
        }
      ),
    ])

  /// It is read in two pieces, as it may arrive.
  private static func wholeMessage(_ input: Bytes, of kind: MessageReader.Kind) throws
    -> (head: MessageHead, body: Bytes)
  {
    let reader = MessageReader(kind)
    var (head, body) = (MessageHead?.none, Bytes())
    for bytes in [input.taking(input.count / 2), input.dropping(input.count / 2)]
    where !bytes.isEmpty {
      let piece = try reader.read(bytes)
      head = head ?? piece.head
      body += piece.body
      if piece.rest != nil { return (try accepted(head), body) }
    }
    throw Refusal()
  }
}
