import Base
import Curl
import HTTPDNS
import TLS

/// One URL to fetch, and how.
package struct Request {
  package enum Body {
    case none
    case data(BodyBuffer)
    case form([FormPart])
    /// A POST that is read as it is sent.
    case stream(UploadSource)
    /// A PUT.
    case upload(UploadSource)

    var source: UploadSource? {
      switch self {
      case .stream(let source), .upload(let source): source
      default: nil
      }
    }

    var impliedMethod: Bytes {
      switch self {
      case .none: "GET"
      case .upload: "PUT"
      default: "POST"
      }
    }
  }

  package var url: URL
  package var body: Body
  package var trust: TrustPolicy
  /// Thousands of requests can share their options, which are too many fields to copy each time.
  private var shared: Shared

  private final class Shared {
    let options: RequestOptions

    init(_ options: RequestOptions) { self.options = options }
  }

  package var options: RequestOptions {
    get { shared.options }
    set { shared = Shared(newValue) }
  }

  package init(url: URL, body: Body = .none, options: RequestOptions, trust: TrustPolicy) {
    self.url = url
    self.body = body
    shared = Shared(options)
    self.trust = trust
  }

  func sharesOptions(with other: Request) -> Bool {
    shared === other.shared && trust === other.trust
  }

  /// The method of the first hop.
  package var method: Bytes { Hop(first: self).method }
}

/// What a request's flags ask of the engine.
package struct RequestOptions {
  /// Options that only libcurl needs to know of.
  package var settings: [CurlOption] = []
  /// Those that may reach the first origin only.
  package var credentials: [CurlOption] = []
  /// A client certificate and the like, which no resolver and no diagnostic handshake gets.
  package var identity: [CurlOption] = []
  /// Whole lines, as `-H` takes them.
  package var headers: [Bytes] = []
  package var customMethod: Bytes?
  package var wantsHeadOnly = false
  package var referer: Bytes?
  package var usesCookies = false
  /// False where nothing will read the headers of a 2xx reply, which are then not parsed.
  package var recordsHeaders = true
  package var maxTime: Seconds?
  package var connectTimeout: Seconds?
  /// How long an address has to itself before the next joins the race.
  package var raceDelay: Seconds = 0.2
  /// The schemes that `--proto` leaves.
  package var schemes = ["http", "https"]
  package var redirects = RedirectPolicy()
  /// From `--ip`.
  package var addresses: [IPAddress] = []
  package var resolveTable = ResolveTable()
  package var connectTo: [ConnectTo] = []
  package var unixSocket: CurlOption?
  package var altSvcFile: Bytes?
  /// The directory of the HTTP cache.
  package var httpCache: Bytes?
  /// The server is asked even if the HTTP cache has a fresh reply.
  package var alwaysRevalidates = false
  package var network = NetworkOptions()
  package var dns = DNSOptions()

  package init() {}
}

/// How packets leave this machine, for a request and for its resolvers alike.
package struct NetworkOptions: Equatable {
  /// `nil` leaves it to the environment; empty is none.
  package var proxy: Bytes?
  /// For a proxy given without one.
  package var proxyScheme = Proxy.Kind.http
  package var preProxy: Bytes?
  package var noProxy: Bytes?
  package var interface: Bytes?
  /// From `-4` and `-6`.
  package var family: IPAddress.Family?
  /// The proxy's credentials and trust.
  package var settings: [CurlOption] = []
}
