import Base
import CCurl

/// The kinds of data that libcurl passes to its debug callback. The raw values are libcurl's.
package enum TraceKind: UInt32, Sendable {
  case note, headerIn, headerOut, dataIn, dataOut, tlsIn, tlsOut
}

/// The result of reading upload data.
package enum UploadStep {
  /// This many bytes; zero is the end.
  case bytes(Int)
  case pause
  case abort
}

/// libcurl's callbacks. Buffers are valid only during the call, and `false` aborts the transfer.
package protocol EasyHandleEvents: AnyObject {
  func received(headerLine: Bytes) -> Bool
  func received(body: UnsafeRawBufferPointer) -> Bool
  func fill(upload buffer: UnsafeMutableRawBufferPointer) -> UploadStep
  func rewindUpload(to offset: Int) -> Bool
  /// This many bytes of the request's body have been sent so far.
  func uploaded(_ count: Int)
  /// The connection is open, its handshake is done, and no byte of the request has been sent.
  func mayRequest() -> Bool
  /// libcurl found no pin, and is about to ask system DNS.
  func mayResolve() -> Bool
  /// libcurl has opened a socket, and is about to connect it.
  func mayConnect() -> Bool
  /// A handshake is about to start with this `SSL_CTX`.
  func prepare(tlsContext: OpaquePointer)
  func trace(_ kind: TraceKind, _ data: UnsafeRawBufferPointer)
}

extension EasyHandleEvents {
  package func received(headerLine: Bytes) -> Bool { true }
  package func received(body: UnsafeRawBufferPointer) -> Bool { true }
  package func fill(upload buffer: UnsafeMutableRawBufferPointer) -> UploadStep { .abort }
  package func rewindUpload(to offset: Int) -> Bool { false }
  package func uploaded(_ count: Int) {}
  package func mayRequest() -> Bool { true }
  package func mayResolve() -> Bool { true }
  package func mayConnect() -> Bool { true }
  package func prepare(tlsContext: OpaquePointer) {}
  package func trace(_ kind: TraceKind, _ data: UnsafeRawBufferPointer) {}
}

private func handle(_ context: UnsafeMutableRawPointer?) -> EasyHandle? {
  context.map { Unmanaged<EasyHandle>.fromOpaque($0).takeUnretainedValue() }
}

private func listener(_ context: UnsafeMutableRawPointer?) -> (any EasyHandleEvents)? {
  handle(context)?.events
}

extension EasyHandle {
  func installCallbacks() {
    let context = Unmanaged.passUnretained(self).toOpaque()
    for option in [
      CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_READDATA, CURLOPT_SEEKDATA, CURLOPT_PREREQDATA,
      CURLOPT_RESOLVER_START_DATA, CURLOPT_SSL_CTX_DATA, CURLOPT_DEBUGDATA, CURLOPT_OPENSOCKETDATA,
      CURLOPT_SOCKOPTDATA, CURLOPT_XFERINFODATA,
    ] {
      _ = ipcurl_set_pointer(raw, option, context)
    }
    // Zero would mean success for an empty piece; -1 never equals `count`.
    _ = ipcurl_set_stream_callback(raw, CURLOPT_WRITEFUNCTION) { bytes, _, count, context in
      listener(context)?.received(body: .init(start: bytes, count: count)) == true ? count : -1
    }
    _ = ipcurl_set_stream_callback(raw, CURLOPT_HEADERFUNCTION) { bytes, _, count, context in
      guard let handle = handle(context) else { return -1 }
      handle.headLines.add(UnsafeRawBufferPointer(start: bytes, count: count))
      return handle.events?.received(headerLine: handle.headLines.latest) == true ? count : -1
    }
    _ = ipcurl_set_stream_callback(raw, CURLOPT_READFUNCTION) { bytes, _, count, context in
      switch listener(context)?.fill(upload: .init(start: bytes, count: count)) {
      case .bytes(let filled): filled
      case .pause: Int(CURL_READFUNC_PAUSE)
      case .abort, nil: Int(CURL_READFUNC_ABORT)
      }
    }
    _ = ipcurl_set_seek_callback(raw, CURLOPT_SEEKFUNCTION) { context, offset, _ in
      listener(context)?.rewindUpload(to: Int(offset)) == true
        ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_CANTSEEK
    }
    _ = ipcurl_set_socket_callback(raw, CURLOPT_SOCKOPTFUNCTION) { context, descriptor, _ in
      handle(context)?.noteConnection()
      handle(context)?.socketOptions.applyKeepalive(to: descriptor)
      return listener(context)?.mayConnect() == false ? CURL_SOCKOPT_ERROR : CURL_SOCKOPT_OK
    }
    _ = ipcurl_set_prereq_callback(raw, CURLOPT_PREREQFUNCTION) { context, _, _, _, _ in
      handle(context)?.noteConnection()
      handle(context)?.headLines.clear()
      return listener(context)?.mayRequest() == true ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT
    }
    _ = ipcurl_set_resolver_callback(raw, CURLOPT_RESOLVER_START_FUNCTION) { _, _, context in
      listener(context)?.mayResolve() == true ? 0 : 1
    }
    _ = ipcurl_set_tls_callback(raw, CURLOPT_SSL_CTX_FUNCTION) { _, tlsContext, context in
      guard let tlsContext, let listener = listener(context) else {
        return CURLE_ABORTED_BY_CALLBACK
      }
      listener.prepare(tlsContext: OpaquePointer(tlsContext))
      return CURLE_OK
    }
  }

  /// Turns on libcurl's debug output, which goes to `trace`.
  package func enableTrace() {
    _ = ipcurl_set_debug_callback(raw, CURLOPT_DEBUGFUNCTION) { _, type, bytes, count, context in
      listener(context)?.trace(
        TraceKind(rawValue: type.rawValue) ?? .note, .init(start: bytes, count: count))
      return 0
    }
    _ = ipcurl_set_long(raw, CURLOPT_VERBOSE, 1)
  }

  /// Stops or resumes receiving. Either way it resumes sending, after `UploadStep.pause`.
  package func setPaused(receiving isPaused: Bool) {
    _ = curl_easy_pause(raw, isPaused ? CURLPAUSE_RECV : CURLPAUSE_CONT)
  }

  /// Opens its sockets with these options.
  package func use(_ options: SocketOptions) {
    socketOptions = options
    _ = ipcurl_set_open_socket_callback(raw, CURLOPT_OPENSOCKETFUNCTION) { context, _, address in
      guard let options = handle(context)?.socketOptions, let wanted = address?.pointee else {
        return -1
      }
      return options.open(family: wanted.family, type: wanted.socktype, protocol: wanted.protocol)
    }
  }

  /// Turns on the calls to `uploaded`.
  package func reportUploadProgress() {
    _ = ipcurl_set_progress_callback(raw, CURLOPT_XFERINFOFUNCTION) { context, _, _, _, count in
      listener(context)?.uploaded(Int(count))
      return 0
    }
    _ = ipcurl_set_long(raw, CURLOPT_NOPROGRESS, 0)
  }
}
