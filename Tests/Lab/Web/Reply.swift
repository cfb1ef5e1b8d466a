import Foundation

/// What a mock server does with a request.
package struct Reply: Sendable {
  /// Sends bytes, and says whether the client took them.
  package typealias Writer = (Data) -> Bool

  private enum Action {
    case respond
    case stall
    case script(@Sendable (Writer) -> Void)
  }

  package var status: Int
  /// Whole lines, such as `"Set-Cookie: a=1"`. `Content-Length` is added.
  package var headers: [String]
  package var body: Data
  private var action = Action.respond
  private var delay: TimeInterval = 0

  package init(status: Int = 200, headers: [String] = [], body: Data = Data()) {
    (self.status, self.headers, self.body) = (status, headers, body)
  }

  package static func text(_ text: String, status: Int = 200, headers: [String] = []) -> Reply {
    Reply(status: status, headers: headers, body: Data(text))
  }

  package static func redirect(_ status: Int = 302, to location: String, headers: [String] = [])
    -> Reply
  {
    .text("moved", status: status, headers: ["Location: \(location)"] + headers)
  }

  /// Never answers, and keeps the connection open.
  package static let stall = Reply(.stall)

  /// Closes the connection without a word.
  package static let hangUp = script { _ in }

  /// Sends exactly these bytes, and closes.
  package static func raw(_ text: String) -> Reply { script { _ = $0(Data(text)) } }

  /// Sends whatever the closure writes, at its pace, and closes.
  package static func script(_ body: @escaping @Sendable (Writer) -> Void) -> Reply {
    Reply(.script(body))
  }

  package func delayed(by seconds: TimeInterval) -> Reply {
    var reply = self
    reply.delay = seconds
    return reply
  }

  static func json(_ object: Any, status: Int = 200) -> Reply {
    Reply(status: status, headers: ["Content-Type: application/json"], body: Data(json: object))
  }

  private init(_ action: Action) {
    self.init()
    self.action = action
  }

  /// Says whether the connection can carry another request.
  func send(on stream: Stream, for request: Request) -> Bool {
    if delay > 0 { Thread.sleep(forTimeInterval: delay) }
    switch action {
    case .stall: stream.drain()
    case .script(let body): body { stream.write($0) }
    case .respond:
      let hasBody = status != 204 && status != 304
      let lines =
        ["HTTP/1.1 \(status) Lab"] + headers + (hasBody ? ["Content-Length: \(body.count)"] : [])
      let head = Data(lines.joined(separator: "\r\n") + "\r\n\r\n")
      return stream.write(hasBody && request.method != "HEAD" ? head + body : head)
        && !headers.contains("Connection: close") && request["Connection"] != "close"
    }
    return false
  }
}

extension Data {
  init(json object: Any) {
    self = (try? JSONSerialization.data(withJSONObject: object, options: .sortedKeys)) ?? Data()
  }
}
