import Base

/// The proxy variables of the environment, in libcurl's order of precedence.
package struct ProxyVariables: Equatable {
  /// Those that can name a proxy.
  package static let proxyNames = [
    "http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY",
  ]

  let http: Bytes?
  package let https: Bytes?
  let exceptions: Bytes

  package var nameAnyProxy: Bool { http != nil || https != nil }

  package init(_ environment: Environment) {
    let any = environment["all_proxy"] ?? environment["ALL_PROXY"]
    // In a CGI program, HTTP_PROXY comes from a request's header.
    http = environment["http_proxy"] ?? any
    https = environment["https_proxy"] ?? environment["HTTPS_PROXY"] ?? any
    exceptions = environment["no_proxy"] ?? environment["NO_PROXY"] ?? ""
  }
}
