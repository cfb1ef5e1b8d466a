import Base
import CCurl
import Curl

/// What libcurl counted on one hop.
package struct TransferInfo {
  /// `1.1`, `2` and so on; `0` without a response.
  package var httpVersion = "0"
  package var connections = 0
  package var downloaded = 0
  package var announcedSize: Int?
  package var uploaded = 0
  package var usedProxy = false
  /// The response did not meet `-z`.
  package var conditionUnmet = false

  // MARK: Set only under `recordsDetails`

  package var connectStatus = 0
  package var remoteAddress: Bytes = ""
  package var remotePort = 0
  package var localAddress: Bytes = ""
  package var localPort = 0
  /// Rounds of authentication, which curl counts as redirects.
  package var extraRounds = 0
  package var headerSize = 0
  package var requestSize = 0
  package var verifyResult = 0
  package var proxyVerifyResult = 0
  package var certificateInfo: [[Bytes]] = []

  package init() {}

  init(_ handle: EasyHandle, usedProxy: Bool) {
    self.usedProxy = usedProxy
    httpVersion =
      switch handle.number(CURLINFO_HTTP_VERSION) {
      case Int(CURL_HTTP_VERSION_1_0): "1"
      case Int(CURL_HTTP_VERSION_1_1): "1.1"
      case Int(CURL_HTTP_VERSION_2_0): "2"
      case Int(CURL_HTTP_VERSION_3): "3"
      default: "0"
      }
    connections = handle.number(CURLINFO_NUM_CONNECTS)
    downloaded = handle.number(CURLINFO_SIZE_DOWNLOAD_T)
    let announced = handle.number(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T)
    announcedSize = announced > 0 ? announced : nil
    uploaded = handle.number(CURLINFO_SIZE_UPLOAD_T)
    conditionUnmet = handle.number(CURLINFO_CONDITION_UNMET) != 0
  }

  mutating func addDetails(of handle: EasyHandle) {
    connectStatus = handle.number(CURLINFO_HTTP_CONNECTCODE)
    remoteAddress = handle.text(CURLINFO_PRIMARY_IP) ?? ""
    remotePort = handle.number(CURLINFO_PRIMARY_PORT)
    localAddress = handle.text(CURLINFO_LOCAL_IP) ?? ""
    localPort = handle.number(CURLINFO_LOCAL_PORT)
    extraRounds = handle.number(CURLINFO_REDIRECT_COUNT)
    headerSize = handle.number(CURLINFO_HEADER_SIZE)
    requestSize = handle.number(CURLINFO_REQUEST_SIZE)
    verifyResult = handle.number(CURLINFO_SSL_VERIFYRESULT)
    proxyVerifyResult = handle.number(CURLINFO_PROXY_SSL_VERIFYRESULT)
    certificateInfo = handle.certificateInfo
  }
}
