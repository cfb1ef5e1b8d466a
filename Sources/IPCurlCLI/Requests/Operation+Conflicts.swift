import Base
import Diagnostics

extension Operation {
  /// Drops each default that does not go with the command line or with the mode, and refuses typed
  /// flags that do not go together.
  mutating func settleConflicts(warn: (String) -> Void) throws(Failure) {
    try settleWithMode(warn: warn)
    dropDefaultsThatDefeatTypedFlags()
    dropDefaultsWithoutFiles(warn: warn)
    if let netrcFile, origins.file(of: ["netrc-file"]) == nil,
      FileSystem.status(of: netrcFile) == nil
    {
      throw Failure(.usage, "option --netrc-file: there is no file '\(netrcFile)'")
    }
    let methods: [(Choice, String)] = [
      (.post, "POST (-d, --json)"), (.form, "a form (-F)"), (.put, "PUT (-T)"),
      (.head, "HEAD (-I)"),
    ]
    for (index, one) in methods.enumerated() {
      for other in methods.dropFirst(index + 1) {
        try settle(
          one.0, other.0,
          "A request has one method, but the options ask for \(one.1) and \(other.1)",
          warn: warn)
      }
    }
    try settle(.fail, .failWithBody, "--fail and --fail-with-body exclude each other", warn: warn)
    try settle(
      .nameFromHeader, .resume,
      "--continue-at cannot know the file that --remote-header-name will pick", warn: warn)
    try settle(.range, .resume, "--continue-at and --range exclude each other", warn: warn)
    try settleETagFiles()
    try settle(.unixSocket, .address, "--ip has no meaning on a Unix socket", warn: warn)
  }

  /// These pairs are not refused if both are typed, but one of them then has no effect or fails.
  private mutating func dropDefaultsThatDefeatTypedFlags() {
    drop(default: .insecure, for: .trustRules)
    if request.tls.minVersion?.rawValue ?? 0 > request.tls.maxVersion?.rawValue ?? .max {
      drop(default: .leastTLSVersion, for: .greatestTLSVersion)
      drop(default: .greatestTLSVersion, for: .leastTLSVersion)
    }
    if !request.addresses.contains(where: { $0.family == request.network.family }) {
      drop(default: .family, for: .address)
    }
  }

  private mutating func drop(default choice: Choice, for typed: Choice) {
    guard choice.isMade(self), origins.file(of: choice.flags) != nil, typed.isMade(self),
      origins.file(of: typed.flags) == nil
    else { return }
    choice.undo(&self)
  }

  /// One file holds one tag, which would be sent for every URL.
  private mutating func settleETagFiles() throws(Failure) {
    guard Choice.savedETag.isMade(self) || Choice.comparedETag.isMade(self) else { return }
    let isGlob =
      expandsGlobs && !isListed(urlAt: 0) && (try? Glob(urls.first ?? ""))?.count ?? 1 > 1
    guard urls.count > 1 || isGlob else { return }
    for choice in [Choice.comparedETag, .savedETag] {
      try drop(
        choice, "option --\(choice.flags[0]): it works with one URL only; put --next between URLs")
    }
  }

  /// Only files that add to what is trusted or sent are dropped. One that narrows trust, such as
  /// that of `--cacert` or of a pin, stays an error, because other servers would be accepted.
  mutating func dropDefaultsWithoutFiles(warn: (String) -> Void) {
    func isDropped(_ flag: String, _ path: Bytes?) -> Bool {
      guard let path, !path.isEmpty, !path.lowercased.hasPrefix("pkcs11:"),
        let origin = origins.file(of: [flag]), FileSystem.status(of: path) == nil
      else { return false }
      warn("\(origin.path): --\(flag) is not used: there is no file '\(path)'")
      return true
    }
    if isDropped("netrc-file", netrcFile) { request.netrc = .ignored }
    trust.extraFiles = trust.extraFiles.filter { !isDropped("trust", $0) }
    let certificate = request.tls.clientCertificate
    guard !certificate.isInEngine, certificate.keyType?.lowercased != "eng" else { return }
    if isDropped("cert", certificate.file) { request.tls.clientCertificate.file = nil }
    if isDropped("key", certificate.key) { request.tls.clientCertificate.key = nil }
  }

  /// A default gives way to a typed flag without a word. Of two defaults the earlier gives way, with
  /// a warning.
  private mutating func settle(
    _ one: Choice, _ other: Choice, _ message: @autoclosure () -> String, warn: (String) -> Void
  ) throws(Failure) {
    guard one.isMade(self), other.isMade(self) else { return }
    switch (origins.file(of: one.flags), origins.file(of: other.flags)) {
    case (nil, nil): throw Failure(.usage, message())
    case (_?, nil): one.undo(&self)
    case (nil, _?): other.undo(&self)
    case (let first?, let second?):
      let (choice, origin) = first.order < second.order ? (one, first) : (other, second)
      choice.undo(&self)
      warn("\(origin.path): --\(origin.flag) is not used: \(message())")
    }
  }
}
