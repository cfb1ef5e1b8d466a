import CCurl

/// The ways in which libcurl may log in to a server or a proxy. Empty leaves its default, Basic.
package struct AuthMethods: OptionSet, Sendable {
  package static let basic = AuthMethods(rawValue: IPCURL_AUTH_BASIC)
  package static let digest = AuthMethods(rawValue: IPCURL_AUTH_DIGEST)
  package static let negotiate = AuthMethods(rawValue: IPCURL_AUTH_NEGOTIATE)
  package static let ntlm = AuthMethods(rawValue: IPCURL_AUTH_NTLM)
  package static let bearer = AuthMethods(rawValue: IPCURL_AUTH_BEARER)
  package static let sigV4 = AuthMethods(rawValue: IPCURL_AUTH_SIGV4)
  package static let any = AuthMethods(rawValue: IPCURL_AUTH_ANY)
  /// The methods that prove only the name and password that they are given. Negotiate logs in as
  /// the user of this machine, whatever name it is given.
  package static let ofNameAndPassword: AuthMethods = [.basic, .digest, .ntlm]

  package let rawValue: Int

  package init(rawValue: Int) { self.rawValue = rawValue }

  package mutating func set(_ methods: AuthMethods, _ isOn: Bool) {
    self = isOn ? union(methods) : subtracting(methods)
  }
}
