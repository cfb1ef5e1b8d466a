import Base
import CCurl
import Connect
import Curl
import HTTPDNS

/// What a request's flags ask for.
///
/// A flag that only libcurl needs to know of goes into `passThrough`, which nothing reads back. A
/// flag that ipcurl acts on too is a typed field, from which `curlOptions` makes libcurl's option.
/// Such a field is `nil` until a flag sets it.
package struct RequestOptions {
  /// The raw values are part of the HTTP cache's keys.
  package enum NetrcUse: Int, Sendable { case ignored, optional, required }

  /// `-z`. The raw values are libcurl's.
  package enum TimeCondition: Int {
    case modifiedSince = 1
    case unmodifiedSince, lastModified
  }

  package var passThrough: [CurlOption] = []

  // MARK: The request

  /// Whole lines, as `-H` takes them.
  package var headers: [Bytes] = []
  package var customMethod: Bytes?
  package var wantsHeadOnly = false
  package var referer: Bytes?
  /// Empty sends none.
  package var userAgent: Bytes?
  package var requestTarget: Bytes?
  package var range: Bytes?
  /// The bytes to skip; -1 lets libcurl work it out for an upload.
  package var resumeOffset: Int?
  /// The time is in seconds since 1970.
  package var timeCondition: (kind: TimeCondition, time: Int)?
  package var usesCookies = false
  /// The schemes that `--proto` leaves.
  package var schemes = ["http", "https"]

  // MARK: Logins

  package var credentials = Credentials()
  package var authMethods: AuthMethods = []
  package var netrc: NetrcUse?
  /// The file that `netrc` uses, unless there is no path at which to look for one.
  package var netrcFile: NetrcFile?
  package var forbidsUserInURL: Bool?

  // MARK: The response

  /// `--raw`.
  package var isRaw: Bool?
  package var ignoresContentLength: Bool?
  /// `--fail`.
  package var failsOnErrorStatus = false
  /// Zero is no limit.
  package var maxFileSize = 0
  /// False where nothing will read the headers of a 2xx response, which are then not parsed.
  package var recordsHeaders = true
  /// The names of the headers that are kept of a redirect too.
  package var headersOfEveryHop: [Bytes] = []
  /// Whether to record what only `-w` and traces show, such as the numbers of the connections.
  package var recordsDetails = false
  package var redirects = RedirectPolicy()
  /// The directory of the HTTP cache.
  package var httpCache: Bytes?
  /// The server is asked even if the HTTP cache has a fresh response.
  package var alwaysRevalidates = false

  // MARK: The connection

  package var maxTime: Seconds?
  package var connectTimeout: Seconds?
  /// The time from the start of one address to the start of the next in the race.
  package var raceDelay: Seconds = 0.2
  /// Whether a handshake may start during the lookup. The lengths of the phases then do not say what each
  /// costs.
  package var overlapsLookup = false
  package var socketOptions = SocketOptions()
  /// `--parallel-max-host`.
  package var hostLimit: Int?
  /// libcurl's number for a flag such as `--http1.1`, which is in `passThrough` too. Without one,
  /// Alt-Svc may choose HTTP/3.
  package var chosenHTTPVersion: Int?
  /// `--limit-rate`, in bytes a second. Zero is no limit.
  package var rateLimit: Int?
  /// From `--ip`.
  package var pin = Pin()
  package var resolveTable = ResolveTable()
  package var connectTo: [ConnectTo] = []
  package var unixSocket: UnixSocket?
  package var altSvcFile: Bytes?
  package var network = NetworkOptions()
  package var tls = TLSOptions()
  package var dns = DNSOptions()
  package var suggestedCommand = SuggestedCommand()

  package init() {}

  /// Only those that say how to reach a host, for connections on which ipcurl sends no request.
  package func forHandshakes(within limit: Seconds) -> RequestOptions {
    var options = RequestOptions()
    options.dns = dns
    options.network = network
    options.resolveTable = resolveTable
    options.raceDelay = raceDelay
    options.connectTimeout = limit
    return options
  }

  package var usesNetrc: Bool { netrc == .optional || netrc == .required }

  /// Whether a login may take more than one request, and leave state in the easy handle.
  var negotiatesLogin: Bool { !authMethods.isEmpty || !network.proxyAuthMethods.isEmpty }

  /// By `--http2` or `--http2-prior-knowledge`, which hold for plain HTTP too.
  var asksForHTTP2: Bool {
    chosenHTTPVersion == Int(CURL_HTTP_VERSION_2_0)
      || chosenHTTPVersion == Int(CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE)
  }

  var asksForHTTP3: Bool {
    chosenHTTPVersion == Int(CURL_HTTP_VERSION_3)
      || chosenHTTPVersion == Int(CURL_HTTP_VERSION_3ONLY)
  }

  /// Refuses a flag that this libcurl was built without, before any lookup. Those that `earlier` has
  /// too are not tried again.
  package func checkLibcurlAccepts(since earlier: RequestOptions? = nil) throws(Failure) {
    let known = earlier?.optionsOfFlags ?? []
    let new = optionsOfFlags.filter { !known.contains($0) }
    if !new.isEmpty { try EasyHandle().apply(new) }
  }

  private var optionsOfFlags: [CurlOption] {
    (passThrough + tls.passThrough + network.proxyPassThrough)
      .filter { $0.flag != nil }
  }

  /// libcurl's options for every hop. The credentials, the connection and the URL have their own.
  package var curlOptions: [CurlOption] {
    var options: [CurlOption] = []
    options.add(CURLOPT_USERAGENT, text: userAgent)
    options.add(CURLOPT_MAX_RECV_SPEED_LARGE, number: rateLimit)
    options.add(CURLOPT_MAX_SEND_SPEED_LARGE, number: rateLimit)
    options.add(CURLOPT_FAILONERROR, isOn: failsOnErrorStatus)
    options = options.leavingResponse + passThrough
    options.add(CURLOPT_REQUEST_TARGET, text: requestTarget)
    options.add(CURLOPT_RANGE, text: range)
    options.add(CURLOPT_RESUME_FROM_LARGE, number: resumeOffset)
    options.add(CURLOPT_TIMECONDITION, number: timeCondition?.kind.rawValue)
    options.add(CURLOPT_TIMEVALUE_LARGE, number: timeCondition?.time)
    options.add(CURLOPT_HTTPAUTH, number: authMethods.isEmpty ? nil : authMethods.rawValue)
    options.add(CURLOPT_DISALLOW_USERNAME_IN_URL, isOn: forbidsUserInURL)
    options.add(CURLOPT_HTTP_CONTENT_DECODING, isOn: isRaw.map(!))
    options.add(CURLOPT_HTTP_TRANSFER_DECODING, isOn: isRaw.map(!))
    options.add(CURLOPT_IGNORE_CONTENT_LENGTH, isOn: ignoresContentLength)
    return options
  }
}
