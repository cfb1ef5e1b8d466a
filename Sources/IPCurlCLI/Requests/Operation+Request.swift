import Base
import CCurl
import Connect
import Curl
import IPDirect

/// Works out the request options that depend on several flags, or on a file.
extension Operation {
  /// The receive buffer of the curl tool.
  private static let bufferSize = 102_400

  func requestOptions(
    for run: Settings, isJSON: Bool, environment: Environment, warn: (String) -> Void
  ) throws(Failure) -> RequestOptions {
    var options = request
    try dns.apply(to: &options.dns, environment: environment, warn: warn)
    if dns.isTyped, !dns.sources.isEmpty {
      options.suggestedCommand.resolvers = options.dns.resolvers
    }
    options.userAgent = request.userAgent ?? run.program.userAgent
    // The curl tool turns keepalive on. A flag's own value comes later, and so replaces it.
    var own = [CurlOption(CURLOPT_TCP_KEEPALIVE, true)]
    if run.isParallel { own.add(CURLOPT_PIPEWAIT, isOn: run.waitsToMultiplex) }
    options.passThrough =
      (own + speedOptions.leavingConnection).leavingResponse + request.passThrough
    options.hostLimit = run.isParallel ? run.hostLimit : nil
    options.recordsDetails = output.writeOut != nil || run.console.trace != nil
    options.overlapsLookup =
      diagnostics.isOrdinary && !diagnostics.showsTiming && !diagnostics.checks.hasBudget
      && !run.reports.isAskedFor
    if options.socketOptions.usesMultipath, !SocketOptions.hasMultipath {
      warn("--mptcp is not used: this system has no Multipath TCP")
      options.socketOptions.usesMultipath = false
    }
    if !options.socketOptions.permitsPriority {
      warn("--vlan-priority is not used: this process may not set that priority")
    }
    if output.isDownload { try adapt(forDownload: &options, warn: warn) }
    options.timeCondition = parsedTimeCondition(warn: warn)
    options.redirects.schemes.removeAll { !request.schemes.contains($0) }
    options.recordsHeaders =
      output.readsHeaders || request.maxFileSize > 0 || request.httpCache != nil || retry.limit > 0
      || !diagnostics.isOrdinary || !diagnostics.checks.isEmpty
      || !diagnostics.reportedHeaders.isEmpty || savesFiles
    // Checks must see the server as it is now, so a stored response is always revalidated.
    options.alwaysRevalidates = !diagnostics.checks.isEmpty
    options.usesCookies = !cookieFiles.isEmpty || cookieJar != nil
    if !cookies.isEmpty { options.credentials.cookies = cookies.joined(by: ";") }
    if !proxyHeaders.isEmpty {
      options.network.proxyPassThrough.append(CurlOption(CURLOPT_PROXYHEADER, .list(proxyHeaders)))
    }
    options.network.proxyPassThrough.add(CURLOPT_SOCKS5_AUTH, number: socksAuthMethods?.rawValue)
    if isJSON {
      for name: Bytes in ["Content-Type", "Accept"]
      where options.headers.headerValue(name.lowercased) == nil {
        options.headers.append("\(name): application/json")
      }
    }
    if !run.isDryRun {
      if options.credentials.bearerToken == nil {
        Self.askForMissingPassword(in: &options.credentials.login, of: "host")
      }
      Self.askForMissingPassword(in: &options.network.proxyLogin, of: "proxy")
    }
    try options.tls.clientCertificate.checkFiles()
    try options.checkLibcurlAccepts()
    return options
  }

  /// Tells the checks and the reports of the other flags that limit what they can see.
  mutating func describeRequestToChecks() {
    diagnostics.checks.seeRawBody = request.isRaw == true
    if request.isRaw == true { diagnostics.checks.seeDecodedBody = false }
    diagnostics.checks.maxTime = request.maxTime
    trust.showsChain = diagnostics.checks.expectsCertificateDays
    guard !trust.verifies, let flag = flags.last(where: { $0.option.choice == .insecure }) else {
      return
    }
    diagnostics.checks.insecureSetting =
      flag.place.map { "'insecure' in \($0.path), line \($0.line)" } ?? flag.spelling
  }

  private func adapt(forDownload options: inout RequestOptions, warn: (String) -> Void)
    throws(Failure)
  {
    guard options.headers.headerValue("range") == nil else {
      throw Failure(.usage, "--download asks for ranges itself, and so takes no Range header")
    }
    for flag in flags
    where !flag.isOn && !flag.isDefault && ["fail", "location"].contains(flag.option.name) {
      warn("\(flag.spelling) is not used by --download, which implies -fL")
    }
    options.failsOnErrorStatus = true
    options.redirects.follows = true
    options.httpCache = nil
  }

  /// The buffer for `--limit-rate`, and `--speed-limit` and `--speed-time`.
  private var speedOptions: [CurlOption] {
    var options: [CurlOption] = []
    // As in curl, the buffer is no larger than a second's worth, so that the rate is even.
    let rate = request.rateLimit ?? 0
    options.add(CURLOPT_BUFFERSIZE, number: rate > 0 ? min(rate, Self.bufferSize) : Self.bufferSize)
    if lowSpeedLimit ?? 0 > 0 || lowSpeedTime ?? 0 > 0 {
      options.add(CURLOPT_LOW_SPEED_LIMIT, number: lowSpeedLimit ?? 1)
      options.add(CURLOPT_LOW_SPEED_TIME, number: lowSpeedTime ?? 30)
    }
    return options
  }

  /// `-z DATE`, `-z -DATE` or `-z FILE`.
  private func parsedTimeCondition(warn: (String) -> Void) -> (RequestOptions.TimeCondition, Int)? {
    guard let text = timeCondition else { return nil }
    let kind: RequestOptions.TimeCondition =
      text.hasPrefix("-") ? .unmodifiedSince : text.hasPrefix("=") ? .lastModified : .modifiedSince
    let subject = text.first.map("+-=".utf8.contains) == true ? text.dropping(1) : text
    let time = Libcurl.parseDate(subject) ?? FileSystem.status(of: subject).map { Int($0.modified) }
    guard let time else {
      warn("-z: '\(subject)' is neither a date nor a file, so the request has no condition")
      return nil
    }
    return (kind, time)
  }

  private static func askForMissingPassword(in login: inout Bytes?, of kind: String) {
    guard let user = login, user.lacksPassword else { return }
    let prompt = "Enter \(kind) password for user '\(user.string.printable)':"
    login = user + ":" + Terminal.askForPassword(prompt)
  }
}

extension TLSOptions.ClientCertificate {
  /// Checks that the files exist, and takes their type from their names where no flag gives it.
  fileprivate mutating func checkFiles() throws(Failure) {
    try Self.check(file, type: &fileType, kind: "certificate")
    try Self.check(key, type: &keyType, kind: "key")
    guard let name = file?.lowercased, fileType?.isEmpty != false else { return }
    if name.hasSuffix(".p12") || name.hasSuffix(".pfx") { fileType = "P12" }
  }

  private static func check(_ path: Bytes?, type: inout Bytes?, kind: String) throws(Failure) {
    guard let path, !path.isEmpty else { return }
    if type?.isEmpty != false, path.lowercased.hasPrefix("pkcs11:") { type = "ENG" }
    guard type?.lowercased == "eng" || FileSystem.status(of: path) != nil else {
      throw Failure(
        .badClientCertificate, "Cannot read the client \(kind) '\(path)'", because: .missing)
    }
  }
}

extension Bytes {
  /// Whether it is a login for whose password the user has to be asked.
  var lacksPassword: Bool { !isEmpty && !includes(":") && !hasPrefix(";") }
}
