import Base
import CCurl
import Curl
import TLS

/// What a stored reply must have in common with a request to answer it. It holds digests only,
/// since URLs and headers can be secrets.
struct CacheKey: Equatable {
  /// Why a hop goes past the cache.
  struct Bypass: Error { let reason: String }

  /// These choose among replies only where `Vary` says so. Any other header may be a credential.
  private static let negotiatingHeaders: [Bytes] = [
    "accept", "accept-charset", "accept-language", "user-agent", "referer", "cache-control",
    "pragma",
  ]
  /// These change neither who asks nor what comes back. Any other option may.
  private static let neutralOptions = [
    CURLOPT_USERAGENT, CURLOPT_FAILONERROR, CURLOPT_MAXFILESIZE_LARGE, CURLOPT_BUFFERSIZE,
    CURLOPT_MAX_RECV_SPEED_LARGE, CURLOPT_MAX_SEND_SPEED_LARGE, CURLOPT_LOW_SPEED_LIMIT,
    CURLOPT_LOW_SPEED_TIME, CURLOPT_PIPEWAIT, CURLOPT_CERTINFO, CURLOPT_TCP_KEEPALIVE,
    CURLOPT_TCP_KEEPIDLE, CURLOPT_TCP_KEEPINTVL, CURLOPT_TCP_NODELAY, CURLOPT_TCP_FASTOPEN,
    CURLOPT_EXPECT_100_TIMEOUT_MS,
  ]
  private static let fileOptions = [
    CURLOPT_NETRC_FILE, CURLOPT_SSLCERT, CURLOPT_SSLKEY, CURLOPT_CRLFILE,
  ]

  /// The URL alone, which is what an unsafe method invalidates.
  let resource: Bytes
  /// The URL with the identity and the trust of the request.
  let whole: Bytes
  private let negotiation: [Bytes]

  init(_ hop: Hop, of request: Request, engine: Engine) throws(Bypass) {
    let options = request.options
    let lines = hop.headers(from: options.headers)
    if let reason = Self.bypassReason(hop, lines: lines, options: options) {
      throw Bypass(reason: reason)
    }
    let proxy = hop.destination(request, proxies: engine.proxyVariables).proxy
    var settings = options.settings + options.identity + (options.unixSocket.map { [$0] } ?? [])
    if hop.sendsCredentials { settings += options.credentials }
    if let proxy { settings += proxy.settings + options.network.settings }
    // --location-trusted takes the first URL's login to every hop.
    let loginURL = options.redirects.trustsEveryOrigin ? request.url : hop.url
    resource = Self.resource(hop.url)
    whole = Self.digest([
      resource, options.redirects.keepsDotSegments ? hop.url.path : nil, hop.url.user,
      hop.url.password, loginURL.user, loginURL.password,
      Self.digest(lines.filter { !Self.negotiatingHeaders.contains($0.headerName) }),
      try Self.digest(settings: settings),
      try Self.digest(trust: request.trust, hop: hop, environment: engine.environment),
      options.usesCookies ? Self.digest(Self.cookies(for: hop, lines: lines, engine: engine)) : nil,
      // A stored reply teaches libcurl nothing, so it must have taught it once.
      engine.hsts == nil ? nil : "hsts",
    ])
    negotiation =
      lines + [
        "user-agent:\(options.settings.text(CURLOPT_USERAGENT) ?? "")",
        "referer:\(hop.referer ?? "")",
      ]
  }

  static func resource(_ url: URL) -> Bytes {
    let plain = (try? URL(url.normalized())) ?? url
    return digest([
      Bytes(url.scheme), url.origin.host, url.zone, "\(url.port)", plain.path, plain.query,
    ])
  }

  /// A digest of this request's values for the headers that a reply varies on.
  func variant(for entry: CacheEntry) -> Bytes {
    Self.digest(
      entry.varyingNames.map { name in
        let lines = negotiation.filter { $0.headerName == name }
        return Self.digest([name] + lines.map { $0.cut(at: ":")?.after.trimmed })
      })
  }

  private static func bypassReason(_ hop: Hop, lines: [Bytes], options: RequestOptions) -> String? {
    let settings = options.settings
    let names = lines.map(\.headerName)
    let logins = settings.number(CURLOPT_HTTPAUTH) ?? 0
    let reasons: [(applies: Bool, reason: String)] = [
      (hop.method != "GET" || hop.wantsHeadOnly, "the method is not GET"),
      (hop.body.impliedMethod != "GET", "the request has a body"),
      (
        settings.text(CURLOPT_RANGE) != nil || settings.isOn(CURLOPT_RESUME_FROM_LARGE)
          || names.contains("range"), "the request is for a range"
      ),
      (
        settings.isOn(CURLOPT_TIMECONDITION) || names.contains { $0.hasPrefix("if-") },
        "the request has a condition of its own"
      ),
      (CacheControl(requestLines: lines).has("no-store"), "the request says no-store"),
      (settings.number(CURLOPT_HTTP_TRANSFER_DECODING) == 0, "--raw is given"),
      (settings.isOn(CURLOPT_IGNORE_CONTENT_LENGTH), "--ignore-content-length is given"),
      (settings.text(CURLOPT_REQUEST_TARGET) != nil, "--request-target is given"),
      (
        logins & (IPCURL_AUTH_NEGOTIATE | IPCURL_AUTH_NTLM_WB) != 0
          || (settings.isOn(CURLOPT_NETRC) && settings.text(CURLOPT_NETRC_FILE) == nil)
          || options.identity.text(CURLOPT_SSLCERTTYPE)?.lowercased == "eng",
        "the system decides who logs in"
      ),
    ]
    return reasons.first { $0.applies }?.reason
  }

  private static func digest(settings: [CurlOption]) throws(Bypass) -> Bytes {
    var parts: [Bytes?] = []
    for setting in settings.sorted(by: { $0.option.rawValue < $1.option.rawValue })
    where !neutralOptions.contains(setting.option) {
      parts.append("\(setting.option.rawValue)")
      switch setting.value {
      case .text(let path?) where fileOptions.contains(setting.option):
        parts.append(try digest(file: path))
      case .text(let path?) where setting.option == CURLOPT_UNIX_SOCKET_PATH:
        parts.append(FileSystem.resolved(path))
      case .text(let text): parts.append(text)
      case .number(let number): parts.append("\(number)")
      case .list(let items): parts.append(digest(items))
      case .blob(let data): parts.append(data)
      }
    }
    return digest(parts)
  }

  private static func digest(trust: TrustPolicy, hop: Hop, environment: Environment)
    throws(Bypass) -> Bytes
  {
    let options = trust.options
    var parts: [Bytes?] = [
      "\(options.verifies) \(options.appliesATS) \(options.sendsServerName)",
      hop.isOnFirstHost ? options.verifyName : nil, digest(trust.keyPins.map { Bytes($0) }),
      digest(trust.pinnedCertificates(for: hop.url.host).map { Bytes($0.sha256) }),
    ]
    guard hop.url.isHTTPS else { return digest(parts) }
    let variables = ["CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"].map { environment[$0] }
    for paths in [options.caDirectory, variables[2]] {
      let stamps = (paths?.fields(":") ?? []).map { path -> Bytes? in
        "\(FileSystem.resolved(path)) \(FileSystem.status(of: path)?.modified ?? 0)"
      }
      parts.append(digest(stamps))
    }
    for path in [options.caFile, variables[0], variables[1]] + options.extraFiles {
      if let path { parts.append(try digest(file: path)) } else { parts.append(nil) }
    }
    return digest(parts)
  }

  /// By contents, since one path can hold one user's certificate today and another's tomorrow.
  private static func digest(file path: Bytes) throws(Bypass) -> Bytes {
    let status = FileSystem.status(of: path)
    if status == nil, path != "-" { return "absent \(path)" }
    guard status?.isRegular == true,
      let contents = try? FileSystem.read(path, limit: TextFile.sizeLimit)
    else { throw Bypass(reason: "'\(path)' cannot be read twice") }
    return CacheEntry.checksum(contents)
  }

  /// Every live cookie that libcurl might send, whatever its path, without its time of expiry.
  private static func cookies(for hop: Hop, lines: [Bytes], engine: Engine) -> [Bytes] {
    let host = hop.url.host.lowercased
    // With a Host header, libcurl picks cookies by that.
    let takesAll = lines.headerValue("host") != nil || hop.url.address != nil
    return engine.cookies.lines.compactMap { line -> Bytes? in
      var fields = (line.removingPrefix("#HttpOnly_") ?? line).fields("\t")
      guard fields.count > 5 else { return line }
      let domain = (fields[0].removingPrefix(".") ?? fields[0]).lowercased
      let expiry = fields.remove(at: 4).wholeNumber ?? 0
      // libcurl lists a cookie for every host under "unknown".
      guard takesAll || domain == "unknown" || host.includes(domain),
        expiry == 0 || Seconds(expiry) + 1 > Clock.wall
      else { return nil }
      return fields.joined(by: "\t")
    }.sorted { $0.lexicographicallyPrecedes($1) }
  }

  /// Each part goes with its length, so that no two lists read alike.
  private static func digest(_ parts: [Bytes?]) -> Bytes {
    CacheEntry.checksum(
      parts.map { part -> Bytes in part.map { "\($0.count):\($0)" } ?? "-" }.joined(by: ""))
  }
}
