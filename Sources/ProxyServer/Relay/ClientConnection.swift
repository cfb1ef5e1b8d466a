import Base
import Curl

/// What a client's connection needs of the proxy.
protocol ClientConnectionOwner: AnyObject {
  var poller: Poller { get }
  /// `USER:PASSWORD`, if requests must have it.
  var login: Bytes? { get }
  /// `nil` while the uplink is being replaced. `redial` is then called on each connection.
  func currentUplink() -> Uplink?
  func report(_ failure: Failure)
  func connectionClosed(_ connection: ClientConnection)
}

/// One program's connection to the proxy.
///
/// It takes the requests one after another, however early they were sent, and has at most one
/// connection to a server. So two requests never cross. The `ProxyServer` owns it until it closes.
final class ClientConnection {
  private enum State {
    /// Leads to `connecting`, `exchanging` or `closing`.
    case awaitingRequest(MessageReader)
    /// Leads to `exchanging`, `tunnelling` or `closing`.
    case connecting(IncomingRequest, Dial?)
    /// Leads to any other state. `isOnUsedConnection` if the server has answered on it before.
    case exchanging(Exchange, isOnUsedConnection: Bool)
    /// Leads to `closed`.
    case tunnelling(Tunnel)
    /// The last response is being written. What the client still sends is read and dropped, because
    /// closing on unread bytes would reset the connection and could lose that response.
    case closing
    case closed
  }

  /// How long a client may take to send a request's head.
  static let requestWait: Seconds = 60
  /// How long a client may take to close after the last response.
  private static let closeWait: Seconds = 5

  private unowned let owner: any ClientConnectionOwner
  private var state = State.awaitingRequest(MessageReader(.request))
  private var client: Channel?
  /// The connection for requests with a URL, which is kept for further requests to the same server.
  private var server: (channel: Channel, origin: URL.Origin, proxyLines: [Bytes]?)?
  /// Set while we wait for the client's next request, or for it to close.
  private var deadline: Seconds?

  init(_ socket: StreamSocket, owner: any ClientConnectionOwner) throws(SystemError) {
    self.owner = owner
    client = try channel(on: socket)
  }

  /// Gives the client a response of the proxy's own, and closes.
  func refuse(_ refusal: Refusal) {
    owner.report(refusal.failure)
    enterClosing(after: refusal.response)
  }

  /// Starts a connection that is under way afresh, on the new uplink. Nothing has been sent on it.
  func redial() {
    if case .connecting(let incoming, _) = state { connect(for: incoming) }
  }

  func closeIfAbandoned(at now: Seconds) {
    if let deadline, deadline < now { close() }
    // No event comes when a client that has stopped sending closes too.
    if case .exchanging = state, client?.hasEnded == true { advance() }
  }

  func close() {
    enter(.closed)
    client = nil
    server = nil
    owner.connectionClosed(self)
  }

  // MARK: The states

  private func enter(_ next: State) {
    if case .connecting(_, let dial) = state { dial?.cancel() }
    state = next
    deadline = nil
  }

  private func channel(on stream: any ByteStream) throws(SystemError) -> Channel {
    try Channel(stream, poller: owner.poller) { [weak self] in self?.advance() }
  }

  private func advance() {
    while let client, takeStep(with: client) {}
  }

  /// Returns whether the state has changed, so that there may be more to do.
  private func takeStep(with client: Channel) -> Bool {
    switch state {
    case .awaitingRequest(let reader): return readRequest(with: reader, from: client)
    case .connecting: if client.isBroken { close() }
    case .exchanging(let exchange, let isOnUsedConnection):
      guard let ending = exchange.advance() else { break }
      end(exchange, ending, isOnUsedConnection: isOnUsedConnection, client: client)
      return true
    case .tunnelling(let tunnel): if !tunnel.advance() { close() }
    case .closing: linger(on: client)
    case .closed: break
    }
    return false
  }

  private func readRequest(with reader: MessageReader, from client: Channel) -> Bool {
    // An idle server has nothing to say, so it has closed or cannot be trusted with a request.
    if let channel = server?.channel, channel.read() != nil || channel.hasEnded { server = nil }
    guard client.isDrained else { return false }
    deadline = deadline ?? Clock.now + Self.requestWait
    while let bytes = client.read() {
      do throws(Refusal) {
        let piece = try Result { () throws(MessageReader.Fault) in try reader.read(bytes) }
          .mapError(Refusal.init).get()
        guard let head = piece.head else { continue }
        client.unread(piece.rest ?? "")
        begin(
          IncomingRequest(
            request: try ProxyRequest(head), firstOfBody: piece.body,
            reader: piece.rest == nil ? reader : nil), from: client)
      } catch {
        refuse(error)
      }
      return true
    }
    if client.hasEnded { close() }
    return false
  }

  private func begin(_ incoming: IncomingRequest, from client: Channel) {
    let request = incoming.request
    if let login = owner.login, !request.hasLogin(login) {
      // It is not reported, because many programs log in only when they are asked to.
      return enterClosing(after: Refusal(.loginRequired, "it lacks this run's password").response)
    }
    guard !request.isTunnel, let server, server.origin == request.server.origin else {
      return connect(for: incoming)
    }
    let exchange = Exchange(
      incoming, client: client, server: server.channel, proxyLines: server.proxyLines)
    enter(.exchanging(exchange, isOnUsedConnection: true))
  }

  private func connect(for incoming: IncomingRequest) {
    server = nil
    let dial = owner.currentUplink().map { uplink in
      Dial(for: incoming.request, on: uplink) { [self] result in
        do throws(Failure) {
          try connected(result.get(), for: incoming)
        } catch {
          refuse(Refusal(error))
        }
        advance()
      }
    }
    enter(.connecting(incoming, dial))
  }

  private func connected(_ connection: ServerConnection, for incoming: IncomingRequest)
    throws(Failure)
  {
    guard let client else { return }
    let channel = try Failure.prefixing("Cannot watch another connection", code: .outOfMemory) {
      try self.channel(on: connection.stream)
    }
    guard !incoming.request.isTunnel else {
      client.write("HTTP/1.1 200 Connection established\r\n\r\n")
      return enter(.tunnelling(Tunnel(client: client, server: channel)))
    }
    server = (channel, incoming.request.server.origin, connection.proxyLines)
    let exchange = Exchange(
      incoming, client: client, server: channel, proxyLines: connection.proxyLines)
    enter(.exchanging(exchange, isOnUsedConnection: false))
  }

  private func end(
    _ exchange: Exchange, _ ending: Exchange.Ending, isOnUsedConnection: Bool, client: Channel
  ) {
    switch ending {
    case .complete(let keepsClient, let keepsServer):
      if !keepsServer { server = nil }
      keepsClient ? enter(.awaitingRequest(MessageReader(.request))) : enterClosing()
    case .upgraded:
      guard let channel = server?.channel else { return close() }
      enter(.tunnelling(Tunnel(client: client, server: channel)))
    // A server may close an idle connection just as the next request is sent.
    case .unanswered where isOnUsedConnection && exchange.request.isRepeatable:
      connect(for: IncomingRequest(request: exchange.request))
    case .unanswered:
      let message = "\(exchange.request.label) closed the connection without a response"
      refuse(Refusal(Failure(.emptyResponse, message)))
    case .refused(let refusal): refuse(refusal)
    case .cutShort(nil): close()
    case .cutShort(let failure?):
      owner.report(failure)
      guard server?.channel.isBroken == true else { return enterClosing() }
      client.abortOnClose()
      close()
    }
  }

  private func enterClosing(after response: Bytes = "") {
    server = nil
    client?.write(response)
    enter(.closing)
  }

  private func linger(on client: Channel) {
    while client.read() != nil {}
    guard client.isDrained else { return }
    guard !client.hasEnded else { return close() }
    client.finishWriting()
    deadline = deadline ?? Clock.now + Self.closeWait
  }
}
