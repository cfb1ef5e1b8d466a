import Glibc

/// One `getaddrinfo` call, on a thread of its own because it blocks and cannot be cancelled.
package final class SystemResolver {
  /// Becomes readable when `result()` will not block.
  package let pipe: File

  private final class Work: Sendable {
    let name: Bytes
    let family: Int32
    let output: File

    init(name: Bytes, family: Int32, output: File) {
      (self.name, self.family, self.output) = (name, family, output)
    }

    /// Writes one address per line, or `!` and the reason why there is none.
    func run() {
      var hints = addrinfo()
      hints.ai_family = family
      hints.ai_socktype = Int32(SOCK_STREAM.rawValue)
      var list: UnsafeMutablePointer<addrinfo>?
      let status = name.withCString { getaddrinfo($0, nil, &hints, &list) }
      guard status == 0, let list else {
        try? output.write("!" + Bytes(cString: gai_strerror(status)))
        return
      }
      defer { freeaddrinfo(list) }
      let addresses = sequence(first: list) { $0.pointee.ai_next }
        .compactMap { IPAddress(socketAddress: $0.pointee.ai_addr) }
      try? output.write(addresses.prefix(64).map { Bytes($0.description) }.joined(by: "\n"))
    }
  }

  package init(name: Bytes, family: IPAddress.Family?) throws(SystemError) {
    var ends: [Int32] = [0, 0]
    _ = try SystemError.retrying { Glibc.pipe(&ends) }
    pipe = File(descriptor: ends[0])
    let work = Unmanaged.passRetained(
      Work(name: name, family: family?.systemValue ?? AF_UNSPEC, output: File(descriptor: ends[1])))
    var thread = pthread_t()
    let status = pthread_create(
      &thread, nil,
      { context in
        if let context { Unmanaged<Work>.fromOpaque(context).takeRetainedValue().run() }
        return nil
      }, work.toOpaque())
    guard status == 0 else {
      work.release()
      throw SystemError(number: status)
    }
    pthread_detach(thread)
  }

  package func result() -> Result<[IPAddress], Failure> {
    let text = (try? pipe.readAll(limit: 65536)) ?? ""
    let addresses = text.words.compactMap(IPAddress.init).uniqued
    if !addresses.isEmpty, !text.hasPrefix("!") { return .success(addresses) }
    return .failure(Failure(.couldNotResolveHost, text.removingPrefix("!")?.string ?? "no address"))
  }
}
