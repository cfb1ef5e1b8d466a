import Base
import CCurl
import Curl

/// Handles of finished requests, for the next with the same options and origin. Among thousands of
/// small URLs, setting a handle up costs a good part of each.
final class HandlePool {
  /// Holding a request keeps its options alive, so that their identity means something.
  private var model: Request?
  private var handles: [EasyHandle] = []

  func take(for request: Request) -> EasyHandle? { fits(request) ? handles.popLast() : nil }

  /// `handle` has carried the request's first hop.
  func keep(_ handle: EasyHandle, of request: Request) {
    if !fits(request) {
      guard Self.isReusable(request) else { return }
      model = request
      handles = []
    }
    handles.append(handle)
  }

  private func fits(_ request: Request) -> Bool {
    guard let model, case .none = request.body, !request.url.hasCredentials else { return false }
    return request.sharesOptions(with: model) && request.url.origin == model.url.origin
  }

  /// A handle remembers how it logged in, and saves Alt-Svc entries only when it goes.
  private static func isReusable(_ request: Request) -> Bool {
    guard case .none = request.body, !request.url.hasCredentials else { return false }
    let options = request.options
    return !options.settings.isOn(CURLOPT_HTTPAUTH) && !options.settings.isOn(CURLOPT_NETRC)
      && !options.network.settings.isOn(CURLOPT_PROXYAUTH) && options.altSvcFile == nil
  }
}
