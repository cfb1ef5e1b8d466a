import Base

/// Why a transfer failed, in the one word that reports use: a transfer's `error_kind`.
package enum TransferErrorKind: String, CaseIterable, Sendable {
  case usage, url, dns, blocked, connect, proxy, tls, certificate, pin, timeout, redirect
  case httpStatus = "http-status"
  /// The connection broke, or the response was not valid HTTP.
  case transfer
  case tooLarge = "too-large"
  case file, check, interrupted
}

extension TransferRecord {
  /// `nil` if the transfer succeeded.
  package var errorKind: TransferErrorKind? {
    guard let code = failure?.code else { return nil }
    let hop = hops.last
    if code == .couldNotResolveHost,
      hop?.lookups.contains(where: { $0.errorKind == .blocked }) == true
    {
      return .blocked
    }
    let isUnconnected = code == .couldNotConnect || code == .receiveError
    if isUnconnected, hop?.info.usedProxy == true, hop?.timestamps.ready == nil { return .proxy }
    return TransferErrorKind(code)
  }
}

extension TransferErrorKind {
  fileprivate init(_ code: Failure.Code) {
    self =
      switch code {
      case .usage, .optionSyntax, .badArgument: .usage
      case .unsupportedProtocol, .malformedURL, .loginDenied: .url
      case .couldNotResolveHost: .dns
      case .couldNotConnect, .interfaceFailed: .connect
      case .couldNotResolveProxy, .proxyHandshake: .proxy
      case .handshakeFailed, .badClientCertificate, .badCipher: .tls
      case .badCertificate, .wrongIssuer, .badCertificateStatus: .certificate
      case .pinMismatch: .pin
      case .timedOut: .timeout
      case .tooManyRedirects: .redirect
      case .httpError: .httpStatus
      case .fileTooLarge: .tooLarge
      case .writeError, .readError, .cannotRewind, .badCAFile, .badRevocationList: .file
      case .checkFailed: .check
      case .interrupted, .aborted: .interrupted
      default: .transfer
      }
  }
}
