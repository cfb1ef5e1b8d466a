import Diagnostics

/// Something that flags ask of an operation, and that may not go together with something else.
struct Choice: Sendable {
  /// The long names of the flags that ask for it.
  let flags: [String]
  let isMade: @Sendable (Operation) -> Bool
  let undo: @Sendable (inout Operation) -> Void

  init(
    _ flags: String..., isMade: @escaping @Sendable (Operation) -> Bool,
    undo: @escaping @Sendable (inout Operation) -> Void
  ) {
    self.flags = flags
    self.isMade = isMade
    self.undo = undo
  }
}

extension Choice {
  static let post = Choice(
    "data", "data-ascii", "data-binary", "data-raw", "data-urlencode", "json",
    isMade: { !$0.body.pieces.isEmpty && !$0.body.goesInQuery }, undo: { $0.body.pieces = [] })
  static let form = Choice(
    "form", "form-string", isMade: { !$0.body.formFields.isEmpty },
    undo: { $0.body.formFields = [] })
  static let put = Choice(
    "upload-file", isMade: { $0.uploads.contains { !$0.isEmpty } }, undo: { $0.uploads = [] })
  static let head = Choice(
    "head", isMade: { $0.request.wantsHeadOnly }, undo: { $0.request.wantsHeadOnly = false })

  static let fail = Choice(
    "fail", isMade: { $0.request.failsOnErrorStatus },
    undo: { $0.request.failsOnErrorStatus = false })
  static let failWithBody = Choice(
    "fail-with-body", isMade: { $0.output.failsWithBody }, undo: { $0.output.failsWithBody = false }
  )
  static let nameFromHeader = Choice(
    "remote-header-name", isMade: { $0.output.takesNameFromHeader },
    undo: { $0.output.takesNameFromHeader = false })
  static let resume = Choice(
    "continue-at", isMade: { $0.output.resume != nil }, undo: { $0.output.resume = nil })
  static let range = Choice(
    "range", isMade: { $0.request.range != nil }, undo: { $0.request.range = nil })
  static let savedETag = Choice(
    "etag-save", isMade: { $0.output.etagFile != nil }, undo: { $0.output.etagFile = nil })
  static let comparedETag = Choice(
    "etag-compare", isMade: { $0.etagToCompare != nil }, undo: { $0.etagToCompare = nil })
  static let retry = Choice("retry", isMade: { $0.retry.limit > 0 }, undo: { $0.retry.limit = 0 })
  static let address = Choice(
    "ip", isMade: { !$0.request.addresses.isEmpty }, undo: { $0.request.addresses = [] })
  static let unixSocket = Choice(
    "unix-socket", "abstract-unix-socket", isMade: { $0.request.unixSocket != nil },
    undo: { $0.request.unixSocket = nil })
  static let httpCache = Choice(
    "http-cache", isMade: { $0.request.httpCache != nil }, undo: { $0.request.httpCache = nil })

  static let customMethod = Choice(
    "request", isMade: { $0.request.customMethod != nil }, undo: { $0.request.customMethod = nil })

  static let insecure = Choice(
    "insecure", isMade: { !$0.trust.verifies }, undo: { $0.trust.verifies = true })
  /// ipcurl's own rules, which all depend on a verified chain.
  static let trustRules = Choice(
    "pin-cert", "ats", "verify-name", "trust",
    isMade: {
      let trust = $0.trust
      return trust.needsFullHandshake || trust.verifyName != nil || !trust.extraFiles.isEmpty
    }, undo: { _ in })
  static let leastTLSVersion = Choice(
    "tlsv1.1", "tlsv1.2", "tlsv1.3", isMade: { $0.request.tls.minVersion != nil },
    undo: { $0.request.tls.minVersion = nil })
  static let greatestTLSVersion = Choice(
    "tls-max", isMade: { ($0.request.tls.maxVersion ?? .any) != .any },
    undo: { $0.request.tls.maxVersion = nil })
  static let family = Choice(
    "ipv4", "ipv6", isMade: { $0.request.network.family != nil },
    undo: { $0.request.network.family = nil })

  /// Each saves part of a response, and is named by its first flag.
  static let outputs = [
    Choice(
      "remote-name", isMade: { $0.outputs.contains(.remoteName) },
      undo: { $0.outputs.removeAll { $0 == .remoteName } }),
    Choice(
      "remote-name-all", isMade: { $0.output.defaultPlace == .remoteName },
      undo: { $0.output.defaultPlace = .standardOutput }),
    Choice(
      "output",
      isMade: { !$0.outputs.allSatisfy(\.keepsNothing) },
      undo: { $0.outputs = [] }),
    Choice(
      "dump-header", isMade: { $0.output.headerFile != nil }, undo: { $0.output.headerFile = nil }),
    savedETag,
    Choice("cookie-jar", isMade: { $0.cookieJar != nil }, undo: { $0.cookieJar = nil }),
    failWithBody,
  ]

  static let asksAll = Choice(
    "all", isMade: { $0.diagnostics.asksAll }, undo: { $0.diagnostics.asksAll = false })
  static let runs = Choice(
    "runs", isMade: { $0.diagnostics.runs != nil }, undo: { $0.diagnostics.runs = nil })
  static let baseline = Choice(
    "baseline", isMade: { $0.diagnostics.baseline != .system },
    undo: { $0.diagnostics.baseline = .system })
  static let repeatsUnsafe = Choice(
    "repeat-unsafe", isMade: { $0.retry.repeatsUnsafe },
    undo: { $0.retry.repeatsUnsafe = false })
  static let timing = Choice(
    "timing", isMade: { $0.diagnostics.showsTiming }, undo: { $0.diagnostics.showsTiming = false })
  static let watch = Choice(
    "watch", isMade: { $0.diagnostics.watchInterval != nil },
    undo: { $0.diagnostics.watchInterval = nil })
  static let sameResponses = Choice(
    "expect-same", isMade: { $0.diagnostics.checks.expectsSameResponses },
    undo: { $0.diagnostics.checks.expectSameResponses(false) })
  static let reportedHeaders = Choice(
    "report-header", isMade: { !$0.diagnostics.reportedHeaders.isEmpty },
    undo: { $0.diagnostics.reportedHeaders = [] })
  static let checks = Choice(
    "expect-status", "expect-header", "expect-body", "expect-address", "expect-cert-days", "budget",
    "expect-json", "expect-match", "expect-no-match", "expect-sha256", "expect-same",
    isMade: { !$0.diagnostics.checks.isEmpty }, undo: { $0.diagnostics.checks = Checks() })
}
