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
    .hosts(try HostsFile(reading: spec.expandingHome(try spec.required("file"))))
  }
}
