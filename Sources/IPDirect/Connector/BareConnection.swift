import Base
import CCurl
import Connect
import Curl
import HTTPDNS
import TLS

/// A connection on which ipcurl sends no request of its own. It is found as a transfer's is, by a
/// `Connector`: to an HTTPS URL it is a verified handshake, and to an HTTP URL plain TCP.
///
/// Whoever starts it owns it, and calls `close` or `takeStream` when it has ended.
package final class BareConnection: ConnectorDelegate {
  /// Hears when an address is tried, and when one accepts TCP.
  package var onAdvance: (() -> Void)?
  private var connector: Connector?
  private var completion: ((Result<Candidate, Failure>) -> Void)?

  /// `completion` runs from the loop, with the address that has connected.
  ///
  /// - Parameter route: Takes the place of the routing rules.
  package init(
    to destination: Destination, route: Route? = nil, using prepared: PreparedOptions,
    client: Client,
    completion: @escaping (Result<Candidate, Failure>) -> Void
  ) {
    self.completion = completion
    do {
      connector = try Connector(
        to: destination, isFirstHost: true, prepared: prepared, client: client,
        started: (Clock.now, Clock.now), route: route)
      connector?.start(for: self)
    } catch {
      client.loop.post { self.connectFailed(error) }
    }
  }

  /// Every address that has been tried.
  package var attempts: [AttemptRecord] { connector?.attemptRecords ?? [] }

  var peer: Peer? { connector?.winner?.peer }

  private var handle: EasyHandle? { connector?.winner?.handle }

  /// The proxy that is at the other end in place of the server, and so must be given whole URLs.
  package var forwardingProxy: Proxy? {
    guard let proxy = connector?.destination.proxy, proxy.takesRequests,
      connector?.destination.url.isHTTPS == false,
      handle?.number(CURLINFO_HTTP_CONNECTCODE) == 0
    else { return nil }
    return proxy
  }

  /// Fails with what is known so far.
  package func timeOut() { connector?.timeOut() }

  /// `completion` does not run afterwards.
  package func close() {
    completion = nil
    connector?.close()
  }

  /// Hands the open connection over.
  package func takeStream() throws(Failure) -> any ByteStream {
    let socket: StreamSocket
    do {
      socket = try StreamSocket(duplicating: handle?.socket ?? -1)
    } catch {
      close()
      throw Failure(.couldNotConnect, "Cannot keep the connection", because: error)
    }
    guard let destination = connector?.destination, let handle,
      destination.url.isHTTPS || destination.proxy?.kind == .https
    else {
      close()
      return socket
    }
    return TLSStream(of: handle, on: socket, connection: self)
  }

  // MARK: From the connector

  package func makeHandle(for destination: Destination) throws(Failure) -> ConfiguredHandle {
    let handle = try EasyHandle()
    try handle.apply([
      CurlOption(CURLOPT_URL, destination.url.anonymous), CurlOption(CURLOPT_CONNECT_ONLY, true),
      // libcurl would otherwise begin to speak HTTP/2.
      CurlOption(CURLOPT_HTTP_VERSION, Int(CURL_HTTP_VERSION_1_1)),
      // Only libcurl can log in to a proxy by more than Basic, and here it does so only for a tunnel.
      CurlOption(
        CURLOPT_HTTPPROXYTUNNEL, !destination.profile.network.proxyAuthMethods.isSubset(of: .basic)),
    ])
    return (handle, nil)
  }

  package func attemptAdvanced() { onAdvance?() }

  func connectFailed(_ failure: Failure) { finish(.failure(failure)) }

  package func transferEnded(on attempt: Attempt, failure: Failure?) {
    guard let connector else { return }
    finish(failure.map(Result.failure) ?? .success(connector.candidate(of: attempt)))
  }

  private func finish(_ result: Result<Candidate, Failure>) {
    withExtendedLifetime(self) { completion.take()?(result) }
  }
}

/// A stream inside a TLS connection to a server or a proxy, which only libcurl can read and write.
private final class TLSStream: ByteStream {
  let socket: StreamSocket
  private let handle: EasyHandle
  private let connection: BareConnection

  init(of handle: EasyHandle, on socket: StreamSocket, connection: BareConnection) {
    self.handle = handle
    self.socket = socket
    self.connection = connection
  }

  deinit { connection.close() }

  func read(into buffer: UnsafeMutableRawBufferPointer) throws(SystemError) -> Int? {
    do {
      return try handle.read(into: buffer)
    } catch {
      throw .reset
    }
  }

  func write(_ buffer: UnsafeRawBufferPointer) throws(SystemError) -> Int {
    guard let count = try? handle.write(buffer) else { throw .brokenPipe }
    return count
  }
}
