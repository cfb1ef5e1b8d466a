import Base

/// What ipcurl needs of the libcurl that the system gives it, which may be another than it was built
/// against.
package struct LibcurlRequirement {
  /// Such as `3.0.19`.
  private let openSSLVersion: Bytes

  /// - Parameter openSSLVersion: That of the OpenSSL that ipcurl itself calls.
  package init(openSSLVersion: Bytes) { self.openSSLVersion = openSSLVersion }

  /// - Parameters:
  ///   - number: libcurl's version, with a byte for each of its three parts.
  ///   - tlsLibraries: As libcurl names them. Those that are not in use are in parentheses.
  package func check(number: UInt32, tlsLibraries: Bytes) throws(Failure) {
    guard number >= 0x07_58_00 else {
      let release = "\(number >> 16).\(number >> 8 & 0xFF)"
      throw refusal("is version \(release), but ipcurl needs 7.88 or later")
    }
    // libcurl hands us its OpenSSL's objects, on which another OpenSSL would crash.
    guard tlsLibraries.words.contains("OpenSSL/" + openSSLVersion) else {
      let used = tlsLibraries.isEmpty ? "no TLS library" : tlsLibraries
      throw refusal("uses \(used), but ipcurl needs it to use OpenSSL/\(openSSLVersion)")
    }
  }

  private func refusal(_ cause: String) -> Failure {
    Failure(.usage, "This system's libcurl \(cause); use ipcurl's static build")
  }
}
