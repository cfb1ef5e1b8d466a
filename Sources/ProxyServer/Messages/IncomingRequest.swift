import Base

/// A request whose head has been read, while the rest may still be on its way.
struct IncomingRequest {
  let request: ProxyRequest
  /// As much of the body as came with the head.
  var firstOfBody = Bytes()
  /// For the rest of the body; `nil` if there is none.
  var reader: MessageReader?
}

extension MessageReader.Fault: CustomStringConvertible {
  var description: String {
    switch self {
    case .headTooLarge(let limit): "its head is larger than \(limit >> 10) KiB"
    case .malformed(let cause): "it is not valid HTTP/1 (\(cause))"
    case .notHTTP: "it is not HTTP"
    }
  }
}

extension Refusal {
  /// For a request that cannot be read.
  init(_ fault: MessageReader.Fault) {
    let status: Status = if case .headTooLarge = fault { .headTooLarge } else { .badRequest }
    self.init(status, fault.description)
  }
}
