import Base

extension Service {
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

  static let system = Service(name: "system", fields: []) { _ in .system }

  static let hosts = Service(name: "hosts", fields: ["file", "name"]) { spec throws(Failure) in
    let path = spec.expandingHome(try spec.required("file"))
    return .hosts(HostsFile(text: try TextFile.read(path, purpose: "hosts file", code: .usage)))
  }
}
