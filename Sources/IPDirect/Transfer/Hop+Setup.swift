import Base
import CCurl
import Curl
import TLS

extension Hop {
  /// `--ip` and `--verify-name` are about the host that the user typed, on any port.
  var isOnFirstHost: Bool {
    count == 0 || url.host.isSameHost(as: firstOrigin.host)
  }

  /// Refuses a hop that the request's own rules forbid, before any lookup.
  func checkAllowed(_ request: Request, engine: Engine) throws(Failure) {
    guard request.options.schemes.contains(url.scheme) else {
      let cause =
        url.isHTTPS || url.scheme == "http"
        ? "is disabled by --proto" : "is not supported: ipcurl speaks HTTP and HTTPS"
      throw Failure(.unsupportedProtocol, "Protocol \"\(url.scheme)\" \(cause)")
    }
    if url.hasCredentials, request.options.settings.isOn(CURLOPT_DISALLOW_USERNAME_IN_URL) {
      throw Failure(
        .loginDenied, "The URL holds a user name, which --disallow-username-in-url forbids")
    }
    guard body.source?.rewind() != false else {
      throw Failure(
        .cannotRewind, "Cannot send the upload again: it comes from a pipe, which cannot rewind")
    }
    guard !url.isHTTPS else { return }
    if request.trust.options.appliesATS {
      throw Failure(
        .unsupportedProtocol, "App Transport Security requires HTTPS, and \(url) is plain HTTP")
    }
    guard request.trust.pinnedCertificates(for: url.host).isEmpty else {
      throw Failure(
        .pinMismatch, "\(url) is plain HTTP, so there is no certificate to match --pin-cert")
    }
    if !request.trust.keyPins.isEmpty {
      engine.log.warnOnce("--pinnedpubkey does not protect plain HTTP to \(url.host)")
    }
  }

  func destination(_ request: Request, proxies: ProxyVariables) -> Destination {
    let options = request.options
    var destination = Destination(
      url: url, network: options.network, trust: request.trust, proxies: proxies,
      resolveTable: options.resolveTable)
    if options.unixSocket != nil { destination.proxy = nil }
    if isOnFirstHost { destination.verifyName = request.trust.options.verifyName }
    destination.overridesAltSvc = options.altSvcFile != nil
    let isPinned = isOnFirstHost && !options.addresses.isEmpty
    let target =
      options.connectTo.lazy.compactMap { $0.target(for: url) }.first
      ?? options.altSvcFile.flatMap { isPinned ? nil : AltSvcFile.alternative(to: url, in: $0) }
    if let target { (destination.host, destination.port) = target }
    return destination
  }

  /// Sets what stays the same for all hops to one origin.
  func prepare(_ handle: EasyHandle, for request: Request) throws(Failure) {
    let options = request.options
    try handle.apply(options.settings)
    try handle.apply(options.identity)
    if sendsCredentials {
      try handle.apply(options.credentials)
    } else if !url.hasCredentials, !options.settings.isOn(CURLOPT_NETRC) {
      // Negotiate needs no password to tell a stranger who we are.
      try handle.apply(CurlOption(CURLOPT_HTTPAUTH, IPCURL_AUTH_BASIC))
    }
    var settings = options.unixSocket.map { [$0] } ?? []
    // An empty name switches the cookie engine on. The files are read once, by the store.
    if options.usesCookies { settings.append(CurlOption(CURLOPT_COOKIEFILE, "")) }
    if options.redirects.follows, options.settings.isOn(CURLOPT_RESUME_FROM_LARGE),
      case .none = body,
      !options.settings.isOn(CURLOPT_HTTPAUTH), !options.network.settings.isOn(CURLOPT_PROXYAUTH)
    {
      // libcurl would hang up on a redirect for ignoring the range. Told to follow none, it reads
      // the body and keeps the connection. A round of authentication would count as one.
      settings += [CurlOption(CURLOPT_FOLLOWLOCATION, true), CurlOption(CURLOPT_MAXREDIRS, 0)]
    }
    if options.redirects.trustsEveryOrigin, request.url.hasCredentials,
      options.credentials.text(CURLOPT_USERPWD) == nil
    {
      settings += [
        CurlOption(CURLOPT_USERNAME, request.url.user.map(Libcurl.unescape)),
        CurlOption(CURLOPT_PASSWORD, request.url.password.map(Libcurl.unescape)),
      ]
    }
    if let path = options.altSvcFile { settings.append(CurlOption(CURLOPT_ALTSVC, path)) }
    if let limit = options.connectTimeout {
      // Our own timer ends the first connection; this is for those that libcurl makes later.
      settings.append(CurlOption(CURLOPT_CONNECTTIMEOUT_MS, (limit + 0.1).wholeMilliseconds))
    }
    if let family = options.network.family {
      settings.append(
        CurlOption(CURLOPT_IPRESOLVE, Int(family == .v4 ? CURL_IPRESOLVE_V4 : CURL_IPRESOLVE_V6)))
    }
    if request.trust.options.appliesATS {
      let versions = options.settings.number(CURLOPT_SSLVERSION) ?? 0
      let least = max(versions & 0xFFFF, Int(CURL_SSLVERSION_TLSv1_2))
      settings.append(CurlOption(CURLOPT_SSLVERSION, versions & ~0xFFFF | least))
      if options.settings.text(CURLOPT_SSL_CIPHER_LIST) == nil {
        settings.append(CurlOption(CURLOPT_SSL_CIPHER_LIST, AppTransportSecurity.ciphers))
      }
    }
    try handle.apply(settings)
  }

  /// Sets what a redirect can change, all of it, since the handle may have served the hop before.
  func applyHopOptions(_ handle: EasyHandle, for request: Request, destination: Destination?)
    throws(Failure)
  {
    var lines = headers(from: request.options.headers)
    // RFC 7838, 5.
    if let destination, destination.isDiverted, destination.overridesAltSvc,
      request.options.connectTo.isEmpty
    {
      lines.append("Alt-Used: \(destination.host):\(destination.port)")
    }
    try handle.apply([
      CurlOption(CURLOPT_URL, url.text), CurlOption(CURLOPT_HTTPHEADER, .list(lines)),
      CurlOption(CURLOPT_REFERER, referer), CurlOption(CURLOPT_CUSTOMREQUEST, customMethod),
      CurlOption(CURLOPT_HTTPGET, true),
    ])
    switch body {
    case .none: break
    case .data(let data): try handle.post(data)
    case .form(let parts): try handle.post(form: parts)
    case .stream(let source):
      try handle.apply([
        CurlOption(CURLOPT_POST, true), CurlOption(CURLOPT_POSTFIELDSIZE_LARGE, source.size ?? -1),
      ])
    case .upload(let source):
      try handle.apply([
        CurlOption(CURLOPT_UPLOAD, true), CurlOption(CURLOPT_INFILESIZE_LARGE, source.size ?? -1),
      ])
    }
    if wantsHeadOnly { try handle.apply(CurlOption(CURLOPT_NOBODY, true)) }
  }
}
