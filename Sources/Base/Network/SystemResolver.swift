import CSystem
import Glibc

/// One question to system DNS, on a thread of its own because it blocks and cannot be cancelled.
package final class SystemResolver {
  package typealias Answer = Result<[IPAddress], Failure>

  /// Becomes readable once the thread has set `answer`, and has closed the other end.
  package let pipe: File
  package private(set) var answer = Answer.success([])
  private var writingEnd: File?
  private let lookUp: @Sendable () -> Answer

  /// `lookUp` runs on the new thread.
  package init(_ lookUp: @escaping @Sendable () -> Answer) throws(SystemError) {
    var ends: [Int32] = [0, 0]
    _ = try SystemError.retrying { Glibc.pipe(&ends) }
    pipe = File(descriptor: ends[0])
    writingEnd = File(descriptor: ends[1])
    self.lookUp = lookUp
    let retained = Unmanaged.passRetained(self)
    var thread = pthread_t()
    let status = pthread_create(
      &thread, nil,
      { context in
        if let context { Unmanaged<SystemResolver>.fromOpaque(context).takeRetainedValue().run() }
        return nil
      }, retained.toOpaque())
    guard status == 0 else {
      retained.release()
      throw SystemError(number: status)
    }
    pthread_detach(thread)
  }

  private func run() {
    answer = lookUp().flatMap { addresses in
      addresses.isEmpty
        ? .failure(Failure(.couldNotResolveHost, "no address"))
        : .success(Array(addresses.uniqued.prefix(64)))
    }
    writingEnd = nil
  }

  /// `getaddrinfo`, which blocks. The failure's code is `timedOut` if it may be temporary.
  package static func addresses(of name: Bytes, family: IPAddress.Family?) -> Answer {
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
}
