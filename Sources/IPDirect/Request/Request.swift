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
      case .none: "GET"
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
  /// Its number in the run, for a trace.
  package var serial: Int?
  /// The options are boxed, because thousands of requests can share them and they have many fields.
  private var box: OptionsBox

  private final class OptionsBox {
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

  /// Whether both were made from the same options, and neither has changed them since.
  func sharesOptions(with other: Request) -> Bool {
    box === other.box && trust === other.trust
  }

  /// A GET for a whole body, or for its rest.
  package var isPlainGET: Bool {
    body.impliedMethod == "GET" && method == "GET" && options.range == nil
  }

  /// The method of the first hop.
  package var method: Bytes { Hop(first: self).method }
}
