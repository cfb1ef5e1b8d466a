import Glibc

/// One question to system DNS, on a thread of its own because it blocks and cannot be cancelled.
package final class SystemResolver {
  /// Becomes readable when `result()` will not block.
  package let pipe: File

  /// `lookUp` runs on the new thread.
  package init(_ lookUp: @escaping @Sendable () -> Result<[IPAddress], Failure>)
    throws(SystemError)
  {
    var ends: [Int32] = [0, 0]
    _ = try SystemError.retrying { Glibc.pipe(&ends) }
    pipe = File(descriptor: ends[0])
    try Thread.detach { [output = File(descriptor: ends[1])] in
      try? Self.text(of: lookUp()).withBuffer(output.writeUnqueued)
    }
  }

  /// `getaddrinfo`, which blocks. The failure's code is `timedOut` if it may be temporary.
  package static func addresses(of name: Bytes, family: IPAddress.Family?)
    -> Result<[IPAddress], Failure>
  {
    var hints = addrinfo()
    hints.ai_family = family?.systemValue ?? AF_UNSPEC
    hints.ai_socktype = Int32(SOCK_STREAM.rawValue)
    var list: UnsafeMutablePointer<addrinfo>?
    let status = name.withCString { getaddrinfo($0, nil, &hints, &list) }
    guard status == 0, let list else {
      let code: Failure.Code = status == EAI_AGAIN ? .timedOut : .couldNotResolveHost
      return .failure(Failure(code, String(cString: gai_strerror(status))))
    }
    defer { freeaddrinfo(list) }
    let addresses = sequence(first: list) { $0.pointee.ai_next }
      .compactMap { IPAddress(socketAddress: $0.pointee.ai_addr) }
    return .success(addresses)
  }

  /// One address per line, or the reason why there is none: after `?` if it may be temporary, and
  /// otherwise after `!`.
  private static func text(of result: Result<[IPAddress], Failure>) -> Bytes {
    switch result {
    case .success(let addresses):
      addresses.prefix(64).map { Bytes($0.description) }.joined(by: "\n")
    case .failure(let failure): (failure.code == .timedOut ? "?" : "!") + Bytes(failure.message)
    }
  }

  package func result() -> Result<[IPAddress], Failure> {
    let text = (try? pipe.readAll(limit: 65536)) ?? ""
    if let reason = text.removingPrefix("?") { return .failure(Failure(.timedOut, reason.string)) }
    let addresses = text.words.compactMap(IPAddress.init).uniqued
    if !addresses.isEmpty, !text.hasPrefix("!") { return .success(addresses) }
    return .failure(Failure(.couldNotResolveHost, text.removingPrefix("!")?.string ?? "no address"))
  }
}
