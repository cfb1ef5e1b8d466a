import Base

/// Passes one HTTP request to its server, and the response back.
///
/// The two go on at the same time, so `100 Continue` and an early response get through. The
/// `ClientConnection` owns it, and starts the next only when this one has ended.
final class Exchange {
  enum Ending {
    /// The response is complete. Each side may or may not carry another request.
    case complete(keepsClient: Bool, keepsServer: Bool)
    /// The connections now carry another protocol.
    case upgraded
    /// The server closed its connection without a word.
    case unanswered
    /// Nothing of a response has gone to the client, so it can be given this one.
    case refused(Refusal)
    /// The client has gone, or has part of a response. The failure is the server's, if it has one.
    case cutShort(Failure?)
  }

  let request: ProxyRequest
  private let client: Channel
  private let server: Channel
  private let isThroughProxy: Bool
  /// `nil` once the whole request has been read.
  private var requestReader: MessageReader?
  private var responseReader: MessageReader
  private var hasHeardServer = false
  /// The final response's head, once it has gone to the client.
  private var response: MessageHead?
  private var keepsClient = false

  init(_ incoming: IncomingRequest, client: Channel, server: Channel, proxyLines: [Bytes]?) {
    request = incoming.request
    self.client = client
    self.server = server
    isThroughProxy = proxyLines != nil
    requestReader = incoming.reader
    responseReader = MessageReader(.response(toMethod: request.head.method))
    server.write(request.forwardedHead(proxyLines: proxyLines) + incoming.firstOfBody)
  }

  /// Copies what can be copied now. Returns `nil` until it has ended.
  func advance() -> Ending? {
    if let ending = passRequest() ?? passResponse() { return ending }
    return client.isBroken || hasClientHungUp() ? .cutShort(nil) : nil
  }

  /// The server still gets the whole request first.
  private func hasClientHungUp() -> Bool {
    guard requestReader == nil, server.isDrained else { return false }
    if let next = client.read() { client.unread(next) }
    return client.hasHungUp
  }

  private func passRequest() -> Ending? {
    while let reader = requestReader, server.takesMore {
      guard let bytes = client.read() else { return client.hasEnded ? .cutShort(nil) : nil }
      do {
        let piece = try reader.read(bytes)
        server.write(piece.body)
        guard let rest = piece.rest else { continue }
        client.unread(rest)
        requestReader = nil
      } catch {
        return response == nil ? .refused(Refusal(error)) : .cutShort(nil)
      }
    }
    return nil
  }

  private func passResponse() -> Ending? {
    while client.takesMore {
      guard let bytes = server.read() else { return server.hasEnded ? serverEnded() : nil }
      hasHeardServer = true
      do {
        if let ending = pass(try responseReader.read(bytes)) { return ending }
      } catch {
        return fail(.badResponse, "sent a response that cannot be read: \(error)")
      }
    }
    return nil
  }

  private func pass(_ piece: MessageReader.Piece) -> Ending? {
    if let head = piece.head, head.status < 200 {
      return pass(interim: head, rest: piece.rest ?? "")
    }
    var output = piece.body
    if let head = piece.head {
      // The client would answer with the login for this proxy.
      guard !isThroughProxy || head.status != 407 else {
        return fail(.proxyHandshake, "was not reached: the upstream proxy refused the login (407)")
      }
      response = head
      keepsClient = request.keepsAlive && head.framing != .connectionClose && requestReader == nil
      output = head.forwardedResponse(closesConnection: !keepsClient) + output
    }
    client.write(output)
    guard let rest = piece.rest else { return nil }
    let keepsServer = response?.keepsAlive == true && rest.isEmpty && server.takesMore
    return .complete(keepsClient: keepsClient, keepsServer: keepsClient && keepsServer)
  }

  private func pass(interim head: MessageHead, rest: Bytes) -> Ending? {
    let switchesProtocol = head.status == 101
    guard !switchesProtocol || (request.head.upgrades && requestReader == nil) else {
      return fail(.badResponse, "switched protocols when that was not asked for")
    }
    if !request.head.isHTTP10 || switchesProtocol {
      client.write(head.forwardedResponse(closesConnection: false))
    }
    server.unread(rest)
    responseReader = MessageReader(.response(toMethod: request.head.method))
    return switchesProtocol ? .upgraded : nil
  }

  private func serverEnded() -> Ending {
    guard hasHeardServer else { return .unanswered }
    guard response?.framing == .connectionClose, !server.isBroken else {
      return fail(.receiveError, "broke off its response")
    }
    return .complete(keepsClient: false, keepsServer: false)
  }

  private func fail(_ code: Failure.Code, _ cause: String) -> Ending {
    let failure = Failure(code, "\(request.label) \(cause)")
    return response == nil ? .refused(Refusal(failure)) : .cutShort(failure)
  }
}
