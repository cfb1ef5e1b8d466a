import Base
import Testing

@testable import Curl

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
    let message = Libcurl.fault(ofVersion: number, using: Bytes(tlsLibraries), beside: "3.0.19")
    #expect(message?.contains(cause ?? "") == cause.map { _ in true })
  }
}
