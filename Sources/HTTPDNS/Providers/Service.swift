import Base

/// What a spec can start with: a service's name, or a URL's scheme.
struct Service: Sendable {
  /// What reports call a resolver that has no `name=`.
  enum Label { case name, host, schemeAndHost }

  /// The registry. A new provider's file defines its `Service`, and one line here lists it.
  static let all: [Service] = [
    .alidns,
    .preset(.cloudflare),
    .preset(.dnspod),
    .preset(.google),
    .emas,
    .tencent,
    .json,
    .https,
    .plainDNS(.udp),
    .plainDNS(.tcp),
    .plainDNS(.tls),
    .hosts,
    .system,
  ]

  static let networkFields = ["url", "address", "cacert", "name"]

  /// A scheme ends in `://`.
  var name: String
  /// The fields that it takes, apart from `secrets`.
  var fields = networkFields
  /// The fields that are masked, and may be written `env:NAME` or `file:PATH`.
  var secrets: [String] = []
  var label = Label.name
  var make: @Sendable (Spec) throws(Failure) -> Resolver.Kind
}

extension Service {
  static let system = Service(name: "system", fields: []) { _ in .system }

  static let hosts = Service(name: "hosts", fields: ["file", "name"]) { spec throws(Failure) in
    let path = spec.expandingHome(try spec.required("file"))
    return .hosts(HostsFile(text: try TextFile.read(path, purpose: "hosts file", code: .usage)))
  }
}
