import Base
import CCurl
import Curl
import HTTPCache
import HTTPDNS
import TLS

extension CacheKey {
  /// The files of these options are hashed by their contents, and any other by its path.
  private static let optionsHashedByContents = [
    CURLOPT_SSLCERT, CURLOPT_SSLKEY, CURLOPT_CRLFILE,
  ]

  /// Throws the reason why the hop must not use the cache, which does not fail the transfer.
  init(_ hop: Hop, in context: TransferContext) throws(Failure) {
    let request = context.request
    let options = request.options
    let client = context.client
    let lines = hop.headers(from: options.headers)
    if let reason = Self.bypassReason(hop, lines: lines, options: options) {
      throw Failure(.usage, reason)
    }
    var curlOptions = options.curlOptions + options.tls.curlOptions + Self.netrcOptions(options)
    if let socket = options.unixSocket { curlOptions.append(socket.curlOption) }
    if hop.sendsCredentials { curlOptions += options.credentials.curlOptions }
    if let proxy = hop.destination(for: context.prepared).proxy {
      curlOptions += proxy.curlOptions + options.network.proxyCurlOptions
    }
    // --location-trusted sends the first URL's login to every hop.
    let loginURL = options.redirects.trustsEveryOrigin ? request.url : hop.url
    var requester: [Bytes?] = [
      options.redirects.keepsDotSegments ? hop.url.path : nil,
      hop.url.user, hop.url.password, loginURL.user, loginURL.password,
      Self.digest(identifyingHeaders: lines),
      try Self.digest(options: curlOptions),
      try Self.digest(trust: request.trust, hop: hop, environment: client.environment),
      options.usesCookies
        ? Self.digest(cookies: client.cookies, for: hop, lines: lines) : nil,
      // A cache hit skips HSTS processing, so `--hsts` is part of the key.
      client.hsts == nil ? nil : "hsts",
    ]
    // These are added only where they apply, so that other requests keep their stored entries.
    if let pin = Self.pin(of: hop, options: options) { requester.append("pinned \(pin)") }
    if request.trust.options.addsSystemAuthorities { requester.append("ca-native") }
    if let list = options.tls.signatureAlgorithms?.list { requester.append("sigalgs \(list)") }
    let builtInHeaders: [Bytes] = [
      "user-agent:\(options.userAgent ?? "")", "referer:\(hop.referer ?? "")",
    ]
    self.init(url: hop.url, requester: requester, headerLines: lines + builtInHeaders)
  }

  /// Where the user has sent the hop, in place of where DNS would: such a server may be a staging one.
  private static func pin(of hop: Hop, options: RequestOptions) -> String? {
    let target = hop.connectToTarget(in: options)
    let (host, port) = target ?? (hop.url.host, hop.url.port)
    let pin = hop.isOnFirstHost ? options.pin : Pin()
    var addresses = pin.addresses
    addresses += options.resolveTable.addresses(of: host, port: port) ?? []
    for resolver in options.dns.resolvers {
      guard case .hosts(let file) = resolver.kind, let name = try? Hostname(host) else { continue }
      addresses += file.addresses(of: name)
    }
    let places = addresses.map(\.description) + pin.names.map(\.description)
    guard target != nil || !places.isEmpty else { return nil }
    return "\(host.lowercased):\(port) \(places.sorted().joined(separator: " "))"
  }

  /// netrc is hashed under the numbers of libcurl's options for it, as stored entries have it.
  private static func netrcOptions(_ options: RequestOptions) -> [CurlOption] {
    var hashed: [CurlOption] = []
    hashed.add(CURLOPT_NETRC, number: options.netrc?.rawValue)
    if let file = options.netrcFile {
      hashed.add(
        CURLOPT_NETRC_FILE, text: file.text.map(CacheEntry.checksum) ?? "absent \(file.path)")
    }
    return hashed
  }

  private static func bypassReason(_ hop: Hop, lines: [Bytes], options: RequestOptions) -> String? {
    let names = lines.map(\.headerName)
    if hop.method != "GET" || hop.wantsHeadOnly { return "the method is not GET" }
    if hop.body.impliedMethod != "GET" { return "the request has a body" }
    if options.range != nil || options.resumeOffset != nil || names.contains("range") {
      return "the request is for a range"
    }
    if options.timeCondition != nil || names.contains(where: { $0.hasPrefix("if-") }) {
      return "the request has a condition of its own"
    }
    if CacheControl(requestLines: lines).has("no-store") { return "the request says no-store" }
    if options.isRaw == true { return "--raw is given" }
    if options.ignoresContentLength == true { return "--ignore-content-length is given" }
    if options.requestTarget?.isEmpty == false { return "--request-target is given" }
    if options.authMethods.contains(.negotiate) || options.tls.clientCertificate.isInEngine {
      return "the system decides who logs in"
    }
    return nil
  }

  /// Hashes the options without interpreting them, so that a new flag is part of the key by
  /// default.
  private static func digest(options: [CurlOption]) throws(Failure) -> Bytes {
    var parts: [Bytes?] = []
    for option in options.sorted(by: { $0.id.rawValue < $1.id.rawValue })
    where !option.leavesResponse {
      parts.append("\(option.id.rawValue)")
      switch option.value {
      case .file(let path) where optionsHashedByContents.contains(option.id):
        parts.append(try digest(file: path))
      case .file(let path) where option.id == CURLOPT_UNIX_SOCKET_PATH:
        parts.append(FileSystem.resolved(path))
      case .file(let path): parts.append(path)
      case .text(let text): parts.append(text)
      case .number(let number): parts.append("\(number)")
      case .list(let items): parts.append(digest(items))
      case .blob(let data): parts.append(data)
      }
    }
    return digest(parts)
  }

  private static func digest(trust: TrustPolicy, hop: Hop, environment: Environment)
    throws(Failure) -> Bytes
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

  /// Hashed by contents, because the file at one path can be replaced by another user's
  /// certificate.
  private static func digest(file path: Bytes) throws(Failure) -> Bytes {
    let status = FileSystem.status(of: path)
    if status == nil, path != "-" { return "absent \(path)" }
    guard status?.isRegular == true,
      let contents = try? FileSystem.read(path, limit: TextFile.sizeLimit)
    else { throw Failure(.readError, "'\(path)' cannot be read twice") }
    return CacheEntry.checksum(contents)
  }

  private static func digest(cookies store: CookieStore, for hop: Hop, lines: [Bytes]) -> Bytes {
    // With a Host header, libcurl picks cookies by that.
    let takesAll = lines.headerValue("host") != nil || hop.url.address != nil
    return store.summary(for: takesAll ? nil : hop.url.host.lowercased) { digest($0) }
  }
}
