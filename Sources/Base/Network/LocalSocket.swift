import CSystem
import Glibc

/// Owns a blocking Unix stream socket, which can pass open files to its peer.
package struct LocalSocket {
  package let file: File

  package init(_ file: File) { self.file = file }

  package init(connectingTo path: Bytes) throws(SystemError) {
    try self.init(at: path, calling: connect)
  }

  package init(listeningAt path: Bytes) throws(SystemError) {
    try self.init(at: path, calling: bind)
    try claimListener()
  }

  private init(at path: Bytes, calling call: (Int32, UnsafePointer<sockaddr>?, socklen_t) -> Int32)
    throws(SystemError)
  {
    let kind = Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue)
    let descriptor = try SystemError.retrying { socket(AF_UNIX, kind, 0) }
    file = File(descriptor: descriptor)
    let address = withUnsafeBytes(of: sa_family_t(AF_UNIX), Array.init) + path.array + [0]
    _ = try SystemError.retrying {
      address.withUnsafeBytes {
        call(descriptor, $0.bindMemory(to: sockaddr.self).baseAddress, socklen_t($0.count))
      }
    }
  }

  /// Makes this process the `peer` of those who connect.
  package func claimListener() throws(SystemError) {
    _ = try SystemError.retrying { listen(file.descriptor, SOMAXCONN) }
  }

  package func accept() throws(SystemError) -> LocalSocket {
    LocalSocket(File(descriptor: try SystemError.retrying { ipcurl_accept(file.descriptor, 0) }))
  }

  /// The process at the other end, as the kernel vouches for it: zero for one in a PID namespace that cannot
  /// be seen from here, and `nil` for another user's.
  package var peer: Int32? {
    var credentials = ipcurl_credentials()
    var size = socklen_t(MemoryLayout<ipcurl_credentials>.size)
    let isKnown = getsockopt(file.descriptor, SOL_SOCKET, SO_PEERCRED, &credentials, &size) == 0
    return isKnown && credentials.user == geteuid() ? credentials.process : nil
  }

  /// Makes `send` fail once the peer has taken nothing for this long.
  package func limitSending(to limit: Seconds) {
    var time = timeval(tv_sec: Int(limit.rounded(.up)), tv_usec: 0)
    setsockopt(
      file.descriptor, SOL_SOCKET, SO_SNDTIMEO, &time, socklen_t(MemoryLayout<timeval>.size))
  }

  /// Up to four files go with the first of the bytes.
  package func send(_ bytes: Bytes, passing files: [File] = []) throws(SystemError) {
    var sent = 0
    while sent < bytes.count {
      let descriptors = sent == 0 ? files.map(\.descriptor) : []
      sent += try SystemError.retrying {
        bytes.array[sent...].withUnsafeBytes {
          ipcurl_send_passing(
            file.descriptor, $0.baseAddress, $0.count, descriptors, descriptors.count)
        }
      }
    }
  }

  /// Up to `limit` bytes, and the files that came with them. No bytes are the end.
  package func receive(upTo limit: Int) throws(SystemError) -> (bytes: Bytes, files: [File]) {
    var descriptors = [Int32](repeating: -1, count: Int(IPCURL_PASSED_LIMIT))
    let bytes = try Bytes(upTo: limit) { buffer throws(SystemError) in
      try SystemError.retrying {
        ipcurl_receive_passed(file.descriptor, buffer.baseAddress, buffer.count, &descriptors)
      }
    }
    return (bytes ?? "", descriptors.filter { $0 >= 0 }.map(File.init))
  }

  /// While this is on, the kernel kills this process as soon as the peer closes or sends anything,
  /// even if it is blocked or stopped.
  package func setKillsOnActivity(_ isOn: Bool) {
    if isOn {
      _ = fcntl(file.descriptor, F_SETOWN, getpid())
      _ = fcntl(file.descriptor, Int32(IPCURL_SET_SIGNAL), SIGKILL)
    }
    _ = fcntl(file.descriptor, F_SETFL, isOn ? O_ASYNC : 0)
  }
}
