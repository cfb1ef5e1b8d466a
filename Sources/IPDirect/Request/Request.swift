import Base
import Curl
import TLS

/// One URL to fetch, and how. It is a value, and a `Transfer` keeps its own copy.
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
      case .none: .getMethod
      case .upload: "PUT"
      default: "POST"
      }
    }
  }

  package var url: URL
  package var body: Body
  package var trust: TrustPolicy
  /// Where earlier tries under `--retry` went, the latest last. Other addresses go first.
  package var triedAddresses: [IPAddress] = []
  /// If set, an unverified hop goes only to those of a host's looked-up addresses that this admits.
  package var admitsAddress: ((IPAddress, _ host: Bytes, _ hopURL: URL) -> Bool)?
  /// Where an earlier transfer's redirects have led. The transfer begins there, and not at `url`.
  package var firstHop: Hop?
  /// Its number in the run, for a trace.
  package var serial: Int?
  /// The options are boxed, because thousands of requests can share them and they have many fields.
  private(set) var box: OptionsBox

  final class OptionsBox {
    let options: RequestOptions

    init(_ options: RequestOptions) { self.options = options }
  }

  package var options: RequestOptions {
    get { box.options }
    set { box = OptionsBox(newValue) }
  }

  package init(url: URL, body: Body = .none, options: RequestOptions, trust: TrustPolicy) {
    self.url = url
    self.body = body
    box = OptionsBox(options)
    self.trust = trust
  }

  /// A GET for a whole body, or for its rest.
  package var isPlainGET: Bool {
    guard case .none = body, options.range == nil, !options.wantsHeadOnly else { return false }
    return options.customMethod ?? .getMethod == .getMethod
      && options.headers.headerValue("range") == nil
  }

  /// Whether the server may answer with a 304.
  package var isConditional: Bool {
    options.timeCondition?.kind == .modifiedSince
      || options.headers.contains(where: Self.isCondition)
  }

  /// For a body that is needed whether or not it has changed.
  package mutating func dropConditions() {
    guard isConditional, isPlainGET else { return }
    if options.timeCondition?.kind == .modifiedSince { options.timeCondition = nil }
    options.headers.removeAll(where: Self.isCondition)
  }

  private static func isCondition(_ line: Bytes) -> Bool {
    line.headerName == "if-none-match" || line.headerName == "if-modified-since"
  }

  /// The method of the first hop.
  package var method: Bytes { Hop(first: self).method }
}
