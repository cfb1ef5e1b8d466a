/// Printed as `ipcurl: (code) message`, with each detail on a line of its own.
package struct Failure: Error, Equatable, Sendable {
  /// curl's exit codes. A struct, because a newer libcurl can return one that is not named here.
  package struct Code: RawRepresentable, Hashable, Sendable {
    package let rawValue: Int32
    package init(rawValue: Int32) { self.rawValue = rawValue }

    package static let unsupportedProtocol = Code(rawValue: 1)
    package static let usage = Code(rawValue: 2)
    package static let malformedURL = Code(rawValue: 3)
    package static let couldNotResolveProxy = Code(rawValue: 5)
    package static let couldNotResolveHost = Code(rawValue: 6)
    package static let couldNotConnect = Code(rawValue: 7)
    package static let badResponse = Code(rawValue: 8)
    package static let http2 = Code(rawValue: 16)
    package static let partialFile = Code(rawValue: 18)
    package static let httpError = Code(rawValue: 22)
    package static let writeError = Code(rawValue: 23)
    package static let readError = Code(rawValue: 26)
    package static let outOfMemory = Code(rawValue: 27)
    package static let timedOut = Code(rawValue: 28)
    package static let cannotResume = Code(rawValue: 33)
    package static let handshakeFailed = Code(rawValue: 35)
    package static let aborted = Code(rawValue: 42)
    package static let badArgument = Code(rawValue: 43)
    package static let interfaceFailed = Code(rawValue: 45)
    package static let tooManyRedirects = Code(rawValue: 47)
    package static let optionSyntax = Code(rawValue: 49)
    package static let emptyResponse = Code(rawValue: 52)
    package static let sendError = Code(rawValue: 55)
    package static let receiveError = Code(rawValue: 56)
    package static let badClientCertificate = Code(rawValue: 58)
    package static let badCipher = Code(rawValue: 59)
    package static let badCertificate = Code(rawValue: 60)
    package static let fileTooLarge = Code(rawValue: 63)
    package static let cannotRewind = Code(rawValue: 65)
    package static let loginDenied = Code(rawValue: 67)
    package static let badCAFile = Code(rawValue: 77)
    package static let badRevocationList = Code(rawValue: 82)
    package static let wrongIssuer = Code(rawValue: 83)
    package static let pinMismatch = Code(rawValue: 90)
    package static let badCertificateStatus = Code(rawValue: 91)
    package static let http2Stream = Code(rawValue: 92)
    package static let http3 = Code(rawValue: 95)
    package static let proxyHandshake = Code(rawValue: 97)
    package static let checkFailed = Code(rawValue: 110)
    /// The worker of `ipcurl-warm` ended in the middle of a call.
    package static let workerLost = Code(rawValue: 111)
    /// A shell's codes for a command that cannot be run, and for one that does not exist.
    package static let cannotRunCommand = Code(rawValue: 126)
    package static let commandNotFound = Code(rawValue: 127)
    /// What a shell reports for a process that Ctrl-C ended.
    package static let interrupted = Code(rawValue: 130)

    /// The server was reached, and its certificate was refused.
    package var concernsCertificate: Bool {
      self == .badCertificate || self == .pinMismatch || self == .badCertificateStatus
        || self == .wrongIssuer
    }
  }

  package var code: Code
  /// Secrets in its URLs are masked, because it reaches logs and reports.
  package var message: String { didSet { message = message.maskingSecrets } }
  package var details: [String] { didSet { details = details.map(\.maskingSecrets) } }
  /// The system call's error, if that is the cause.
  package private(set) var systemError: SystemError?

  package init(_ code: Code, _ message: String, details: [String] = []) {
    self.code = code
    self.message = message.maskingSecrets
    self.details = details.map(\.maskingSecrets)
  }

  /// The message is `subject`, a colon, and the error's description.
  package init(_ code: Code, _ subject: String, because error: SystemError) {
    self.init(code, "\(subject): \(error)")
    systemError = error
  }
}

extension Failure {
  /// Runs `work`, and puts `subject` and a colon before the message of what that throws.
  ///
  /// - Parameter code: For an error that is not a `Failure` itself, such as a system call's.
  package static func prefixing<Value>(
    _ subject: @autoclosure () -> String, code: Code = .usage, _ work: () throws -> Value
  ) throws(Failure) -> Value {
    do {
      return try work()
    } catch var failure as Failure {
      failure.message = "\(subject()): \(failure.message)"
      throw failure
    } catch {
      var failure = Failure(code, "\(subject()): \(error)")
      failure.systemError = error as? SystemError
      throw failure
    }
  }

  /// `(CODE) MESSAGE`.
  package var summary: String { "(\(code.rawValue)) \(message)" }

  /// Ctrl-C or SIGTERM.
  package static var interruption: Failure { Failure(.interrupted, "Interrupted") }
}
