import Foundation

/// Just enough HTTP/2 to end a response in a chosen way. It reads no request's headers.
package final class HTTP2Server: Sendable {
  package enum Ending: Sendable {
    case complete
    /// A status of 200 and a reset with NO_ERROR, in one write.
    case resetAfterStatus
    /// REFUSED_STREAM, which says that the server has not acted on the request.
    case refused
    /// A TCP reset in place of a response.
    case connectionReset
  }

  package let url: String
  private let count = Locked(0)

  /// - Parameter endings: For the requests in order. Any further ones are complete.
  package init(_ endings: [Ending]) throws {
    let port = try Lab.freePort()
    url = "https://\(Lab.uniqueName()):\(port)/"
    let context = try TLS.Context(.valid)
    context.chooseHTTP2()
    _ = try Listener(address: "127.0.0.1", port: port) { [count] stream in
      var connection = WebServer.Connection()
      guard context.accept(stream, noting: &connection), stream.read(count: 24) != nil else {
        return
      }
      stream.write(Frame(.settings).data + Frame(.settings, flags: 1).data)
      while let head = stream.read(count: 9), stream.read(count: head[0..<3].number) != nil {
        let endsRequest = head[3] <= Frame.Kind.headers.rawValue && head[4] & 1 == 1
        guard endsRequest else { continue }
        let index = count.update { count in
          count += 1
          return count - 1
        }
        let ending = index < endings.count ? endings[index] : .complete
        if ending == .connectionReset { return stream.socket.reset() }
        stream.write(Self.response(ending, stream: head[5..<9].number))
      }
    }
  }

  /// How many complete requests it has received.
  package var requestCount: Int { count.value }

  private static func response(_ ending: Ending, stream: Int) -> Data {
    // Entry 8 of HPACK's static table is the status 200.
    let status = Frame(.headers, flags: 4, stream: stream, payload: Data([0x88])).data
    func reset(_ code: Int) -> Data {
      Frame(.reset, stream: stream, payload: Data(number: code, width: 4)).data
    }
    return switch ending {
    case .complete: status + Frame(.data, flags: 1, stream: stream, payload: Data("ok")).data
    case .resetAfterStatus: status + reset(0)
    case .refused: reset(7)
    case .connectionReset: Data()
    }
  }
}

private struct Frame {
  enum Kind: UInt8 {
    case data, headers
    case reset = 3
    case settings
  }

  let data: Data

  init(_ kind: Kind, flags: UInt8 = 0, stream: Int = 0, payload: Data = Data()) {
    let head = Data(number: payload.count, width: 3) + [kind.rawValue, flags]
    data = head + Data(number: stream, width: 4) + payload
  }
}
