import Base
import CCurl
import Curl
import Testing

@testable import IPDirect

struct LibcurlTests {
  @Test(
    arguments: [
      (0x07_58_01, "OpenSSL/3.0.19", nil), (0x08_17_00, "(GnuTLS/3.8.9) OpenSSL/3.0.19", nil),
      (0x07_51_00, "OpenSSL/3.0.19", "version 7.81"),
      (0x08_17_00, "OpenSSL/4.0.0", "OpenSSL/4.0.0"),
      (0x08_17_00, "OpenSSL/3.0.1", "OpenSSL/3.0.1,"), (0x08_17_00, "quictls/3.0.19", "quictls"),
      (0x08_17_00, "GnuTLS/3.8.9 (OpenSSL/3.0.19)", "GnuTLS"), (0x08_17_00, "", "no TLS library"),
    ] as [(UInt32, String, String?)])
  func otherLibcurlIsRefusedByName(number: UInt32, tlsLibraries: String, cause: String?) {
    var message: String?
    do {
      try LibcurlRequirement(openSSLVersion: "3.0.19").check(
        number: number, tlsLibraries: Bytes(tlsLibraries))
    } catch {
      message = error.message
    }
    #expect(message?.contains(cause ?? "") == cause.map { _ in true })
  }

  @Test(
    arguments: [
      (true, 16385, nil, true), (true, 16384, nil, false), (true, nil, nil, false),
      (true, 1 << 20, Int(CURL_HTTP_VERSION_2_0), false), (false, 1 << 20, nil, false),
    ] as [(Bool, Int?, Int?, Bool)])
  func uploadAvoidsHTTP2(hasFaults: Bool, size: Int?, chosen: Int?, expected: Bool) {
    #expect(
      HTTP2Faults(arePresent: hasFaults).needsHTTP1(bodySize: size, chosenVersion: chosen)
        == expected)
  }

  @Test(arguments: [
    (true, false, true, true), (true, true, true, false), (true, false, false, false),
    (false, false, true, false),
  ])
  func priorKnowledgeAvoidsReuse(hasFaults: Bool, isHTTPS: Bool, isChosen: Bool, expected: Bool) {
    let chosen = isChosen ? Int(CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE) : nil
    let faults = HTTP2Faults(arePresent: hasFaults)
    #expect(faults.needsOwnConnection(isHTTPS: isHTTPS, chosenVersion: chosen) == expected)
  }
}
