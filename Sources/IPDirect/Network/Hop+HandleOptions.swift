import Base
import CCurl
import Connect
import Curl

/// The easy handle's options for the request. `Dialer` sets those for the connection.
extension Hop {
  /// Sets the options that stay the same for all hops to one origin.
  func applyOriginOptions(to handle: EasyHandle, in context: TransferContext) throws(Failure) {
    let options = context.options
    var curlOptions =
      context.prepared.curlOptions + loginOptions(for: context.request)
      + netrcOptions(for: context.request)
    // An empty name switches the cookie engine on. `CookieStore` has already read the files.
    if options.usesCookies { curlOptions.append(CurlOption(CURLOPT_COOKIEFILE, "")) }
    if options.redirects.follows, options.resumeOffset != nil, case .none = body,
      !options.negotiatesLogin
    {
      // libcurl would close the connection on a redirect, because its body ignores the range. Told
      // to follow redirects with a limit of none, it reads the body and keeps the connection. A
      // round of authentication would count against that limit.
      curlOptions += [CurlOption(CURLOPT_FOLLOWLOCATION, true), CurlOption(CURLOPT_MAXREDIRS, 0)]
    }
    // libcurl 7.88 cannot send a second request on a connection that has HTTP/2 without TLS.
    if options.asksForHTTP2, !url.isHTTPS, !Libcurl.isAtLeast(8, 1) {
      curlOptions += [
        CurlOption(CURLOPT_FRESH_CONNECT, true), CurlOption(CURLOPT_FORBID_REUSE, true),
      ]
    }
    // The connector's timer limits the first connection. This is for those that libcurl makes
    // later.
    let connectTimeout = options.connectTimeout.map { ($0 + 0.1).wholeMilliseconds }
    curlOptions.add(CURLOPT_CONNECTTIMEOUT_MS, number: connectTimeout)
    try handle.apply(curlOptions)
    if let path = options.altSvcFile {
      try AltSvcFile(at: path).attach(to: handle) { [log = context.client.log] in log.warnOnce($0) }
    }
  }

  /// Sets every option that a redirect can change, because the handle may have served the hop
  /// before.
  func applyHopOptions(to handle: EasyHandle, headers: [Bytes]) throws(Failure) {
    try handle.apply(CurlOption(CURLOPT_URL, url.text))
    try handle.apply(CurlOption(CURLOPT_HTTPHEADER, .list(headers)))
    try handle.apply(CurlOption(CURLOPT_REFERER, referer))
    try handle.apply(CurlOption(CURLOPT_CUSTOMREQUEST, customMethod))
    try handle.apply(CurlOption(CURLOPT_HTTPGET, true))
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

  private func loginOptions(for request: Request) -> [CurlOption] {
    let options = request.options
    guard sendsCredentials else {
      // Another origin may get a login of its own, from its URL or from netrc, and nothing else.
      let hasOwnLogin = url.hasCredentials || options.usesNetrc
      let methods = hasOwnLogin ? options.authMethods.intersection(.ofNameAndPassword) : []
      return [CurlOption(CURLOPT_HTTPAUTH, (methods.isEmpty ? .basic : methods).rawValue)]
    }
    var curlOptions = options.credentials.curlOptions
    // Under --location-trusted, a login in the first URL goes to every origin.
    if options.redirects.trustsEveryOrigin, request.url.hasCredentials,
      options.credentials.login?.isEmpty != false
    {
      curlOptions += [
        CurlOption(CURLOPT_USERNAME, request.url.user.map(Libcurl.unescape)),
        CurlOption(CURLOPT_PASSWORD, request.url.password.map(Libcurl.unescape)),
      ]
    }
    return curlOptions
  }

  /// The login from netrc, unless `-u` gives one, or the URL does under `--netrc-optional`.
  private func netrcOptions(for request: Request) -> [CurlOption] {
    let options = request.options
    let inheritsLogin = options.redirects.trustsEveryOrigin && request.url.hasCredentials
    let source = inheritsLogin ? request.url : url
    guard options.usesNetrc, !sendsCredentials || options.credentials.login?.isEmpty != false,
      options.netrc == .required || source.password == nil
    else { return [] }
    let user = source.user.flatMap { $0.isEmpty ? nil : Libcurl.unescape($0) }
    guard let login = options.netrcFile?.login(for: url.host, user: user) else { return [] }
    return [
      CurlOption(CURLOPT_USERNAME, login.user ?? ""),
      CurlOption(CURLOPT_PASSWORD, login.password ?? ""),
    ]
  }
}
