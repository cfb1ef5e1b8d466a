import CCurl
import Curl

/// The faults in a libcurl's HTTP/2 that a request can go around.
struct HTTP2Faults {
  /// A larger body is still being sent when a quick response comes.
  private static let frameSize = 16384

  static let ofLoadedLibcurl = HTTP2Faults(arePresent: !Libcurl.isAtLeast(8, 1))

  /// They were found in 7.88, and 8.1 has rewritten that code.
  let arePresent: Bool

  /// A server may answer before an upload has ended, and then reset the stream (RFC 9113, 8.1).
  /// libcurl drops a response that it reads together with that reset.
  ///
  /// - Parameter bodySize: `nil` if it is unknown. HTTP/1.1 would need chunks for that, which some
  ///   servers refuse.
  func needsHTTP1(bodySize: @autoclosure () -> Int?, chosenVersion: Int?) -> Bool {
    arePresent && chosenVersion == nil && bodySize() ?? 0 > Self.frameSize
  }

  /// libcurl cannot send a second request on a connection that it began in HTTP/2 without TLS.
  func needsOwnConnection(isHTTPS: Bool, chosenVersion: Int?) -> Bool {
    arePresent && !isHTTPS && chosenVersion == Int(CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE)
  }
}
