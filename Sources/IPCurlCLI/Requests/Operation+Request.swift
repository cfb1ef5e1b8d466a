import Base
import CCurl
import Curl
import IPDirect

/// Works out the request options that depend on several flags, or on a file.
extension Operation {
  /// What the curl tool asks of libcurl on every request.
  private static var baseSettings: [CurlOption] {
    [
      CurlOption(CURLOPT_USERAGENT, Bytes("ipcurl/\(version)")),
      CurlOption(CURLOPT_BUFFERSIZE, 102_400),
      CurlOption(CURLOPT_TCP_KEEPALIVE, true),
    ]
  }

  func checkForConflicts() throws(Failure) {
    let asksFor = [
      (!body.pieces.isEmpty && !body.goesInQuery, "POST (-d, --json)"),
      (!body.formFields.isEmpty, "a form (-F)"),
      (uploads.contains { !$0.isEmpty }, "PUT (-T)"), (request.wantsHeadOnly, "HEAD (-I)"),
    ].filter(\.0).map(\.1)
    let conflicts = [
      (
        asksFor.count > 1,
        "A request has one method, but the options ask for \(asksFor.joined(separator: " and "))"
      ),
      (
        output.failsWithBody && request.settings.isOn(CURLOPT_FAILONERROR),
        "--fail and --fail-with-body exclude each other"
      ),
      (
        output.takesNameFromHeader && output.resume != nil,
        "--continue-at cannot know the file that --remote-header-name will pick"
      ),
      (
        output.takesNameFromHeader && output.includesHeaders ?? request.wantsHeadOnly,
        "--remote-header-name names the file too late for --include or --head"
      ),
      (
        diagnostics.mode == .lookup && (retry.limit > 0 || !request.addresses.isEmpty),
        "\(retry.limit > 0 ? "--retry" : "--ip") is for a request, and --lookup makes none"
      ),
      (
        request.unixSocket != nil && !request.addresses.isEmpty,
        "--ip has no meaning on a Unix socket"
      ),
      (
        request.httpCache != nil && (diagnostics.mode == .compare || diagnostics.mode == .probe),
        "\(diagnostics.mode == .probe ? "--probe" : "--compare") measures the server, so it cannot be used with --http-cache"
      ),
    ]
    if let conflict = conflicts.first(where: \.0) { throw Failure(.usage, conflict.1) }
    try diagnostics.validate()
    if diagnostics.mode != .transfer { try checkNoOutputFiles() }
  }

  /// Refuses output flags under `--lookup`, `--compare` and `--probe`, which save no response.
  private func checkNoOutputFiles() throws(Failure) {
    let places = outputs + [output.defaultPlace]
    let discards: [OutputSettings.Place] = [.standardOutput, .nowhere, .file("/dev/null")]
    let flags = [
      ("--remote-name", places.contains(.remoteName)),
      ("--output", !places.allSatisfy(discards.contains)),
      ("--dump-header", output.headerFile != nil), ("--etag-save", output.etagFile != nil),
      ("--cookie-jar", cookieJar != nil), ("--fail-with-body", output.failsWithBody),
    ]
    guard let (flag, _) = flags.first(where: \.1) else { return }
    throw Failure(
      .usage,
      "option \(flag): --\(diagnostics.mode.rawValue) keeps no reply; --report-file saves its report"
    )
  }

  func requestOptions(
    for run: Settings, isJSON: Bool, environment: Environment, warn: (String) -> Void
  )
    throws(Failure) -> RequestOptions
  {
    var options = request
    try dns.apply(to: &options.dns, environment: environment)
    options.settings = Self.baseSettings + request.settings + timeConditionSettings(warn: warn)
    options.redirects.schemes.removeAll { !request.schemes.contains($0) }
    options.recordsHeaders =
      output.readsHeaders || request.httpCache != nil || retry.limit > 0
      || diagnostics.mode != .transfer
      || !diagnostics.checks.isEmpty
    options.usesCookies = !cookieFiles.isEmpty || cookieJar != nil
    // Checks must see the server as it is now, so a stored response is always revalidated.
    options.alwaysRevalidates = !diagnostics.checks.isEmpty
    if run.isParallel {
      options.settings.append(CurlOption(CURLOPT_PIPEWAIT, run.waitsToMultiplex))
    }
    if !cookies.isEmpty {
      options.credentials.append(CurlOption(CURLOPT_COOKIE, cookies.joined(by: ";")))
    }
    if !proxyHeaders.isEmpty {
      options.network.settings.append(CurlOption(CURLOPT_PROXYHEADER, .list(proxyHeaders)))
    }
    // With every method switched off, libcurl's default applies.
    options.settings.removeAll { $0 == CurlOption(CURLOPT_HTTPAUTH, 0) }
    options.network.settings.removeAll { $0 == CurlOption(CURLOPT_PROXYAUTH, 0) }
    if isJSON {
      for name: Bytes in ["Content-Type", "Accept"]
      where options.headers.headerValue(name.lowercased) == nil {
        options.headers.append("\(name): application/json")
      }
    }
    if let limit = request.settings.number(CURLOPT_MAX_RECV_SPEED_LARGE),
      (1..<102_400).contains(limit)
    {
      options.settings.append(CurlOption(CURLOPT_BUFFERSIZE, limit))
    }
    if request.settings.isOn(CURLOPT_LOW_SPEED_LIMIT)
      || request.settings.isOn(CURLOPT_LOW_SPEED_TIME)
    {
      options.settings =
        [CurlOption(CURLOPT_LOW_SPEED_LIMIT, 1), CurlOption(CURLOPT_LOW_SPEED_TIME, 30)]
        + options.settings
    }
    if !run.isDryRun {
      Self.askForPassword(CURLOPT_USERPWD, of: "host", in: &options.credentials)
      Self.askForPassword(CURLOPT_PROXYUSERPWD, of: "proxy", in: &options.network.settings)
    }
    try Self.checkClientCertificate(&options.identity)
    // So that a flag which this libcurl lacks is refused before any lookup.
    let named =
      (options.settings + options.credentials + options.identity + options.network.settings).filter
    { $0.flag != nil }
    if !named.isEmpty { try EasyHandle().apply(named) }
    return options
  }

  private static func askForPassword(
    _ option: CURLoption, of kind: String, in settings: inout [CurlOption]
  ) {
    guard let user = settings.text(option), !user.includes(":"), !user.hasPrefix(";"),
      settings.text(CURLOPT_XOAUTH2_BEARER) == nil
    else { return }
    let password = Terminal.askForPassword(
      "Enter \(kind) password for user '\(user.string.printable)':")
    settings.put(CurlOption(option, user + ":" + password))
  }

  private static func checkClientCertificate(_ settings: inout [CurlOption]) throws(Failure) {
    for (option, typeOption, kind) in [
      (CURLOPT_SSLCERT, CURLOPT_SSLCERTTYPE, "certificate"),
      (CURLOPT_SSLKEY, CURLOPT_SSLKEYTYPE, "key"),
    ] {
      guard let path = settings.text(option) else { continue }
      let type = settings.text(typeOption)?.lowercased
      let name = path.lowercased
      if type == nil, name.hasPrefix("pkcs11:") {
        settings.put(CurlOption(typeOption, "ENG"))
      } else if type != "eng", FileSystem.status(of: path) == nil {
        throw Failure(
          .badClientCertificate, "Cannot read the client \(kind) '\(path)': \(SystemError.missing)")
      } else if type == nil, option == CURLOPT_SSLCERT,
        name.hasSuffix(".p12") || name.hasSuffix(".pfx")
      {
        settings.put(CurlOption(typeOption, "P12"))
      }
    }
  }

  /// `-z DATE`, `-z -DATE` or `-z FILE`.
  private func timeConditionSettings(warn: (String) -> Void) -> [CurlOption] {
    guard let text = timeCondition else { return [] }
    let condition =
      text.hasPrefix("-")
      ? IPCURL_IF_UNMODIFIED : text.hasPrefix("=") ? IPCURL_LAST_MODIFIED : IPCURL_IF_MODIFIED
    let subject = text.first.map("+-=".utf8.contains) == true ? text.dropping(1) : text
    guard
      let time = Libcurl.parseDate(subject)
        ?? FileSystem.status(of: subject).map({ Int($0.modified) })
    else {
      warn("-z: '\(subject)' is neither a date nor a file, so the request has no condition")
      return []
    }
    return [
      CurlOption(CURLOPT_TIMECONDITION, condition), CurlOption(CURLOPT_TIMEVALUE_LARGE, time),
    ]
  }
}
