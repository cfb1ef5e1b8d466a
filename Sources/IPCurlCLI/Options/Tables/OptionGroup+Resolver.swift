import Base
import IPDirect

extension OptionGroup {
  static let resolvers = OptionGroup(
    name: "dns", title: "Resolvers and addresses", isOurs: true,
    options: [
      Option(
        "resolver", "Ask this resolver; repeat for a chain", isSecret: true,
        .value("spec") { $0.operation.dns.add(.spec($1), in: $0.layer) }),
      Option(
        "ip", "Use these addresses for the URL's host",
        .value("addresses") { settings, list in
          for text in list.fields(",").map(\.trimmed) {
            guard let address = IPAddress(text) else { throw text.refusal("an IP address") }
            settings.operation.request.addresses =
              (settings.operation.request.addresses + [address]).uniqued
          }
        }),
      Option(
        "tunnel-ip", "Give a proxy the address in place of the name",
        .toggle { $0.operation.request.dns.tunnelsAddress = $1 }),
      Option(
        "no-fallback", "Fail where HTTPDNS has no address",
        .toggle { $0.operation.dns.fallsBack = !$1 }),
      Option(
        "httpdns-only", "Use HTTPDNS for matching hosts alone",
        .value("pattern") { $0.operation.request.dns.only.append(try $1.hostPattern()) }),
      Option(
        "httpdns-skip", "Leave matching hosts to system DNS",
        .value("pattern") { $0.operation.request.dns.skip.append(try $1.hostPattern()) }),
      Option(
        "client-subnet", "Ask as a client in that network",
        .value("cidr") { settings, text in
          guard let subnet = Subnet(text) else {
            throw text.refusal("a network such as 203.0.113.0/24")
          }
          settings.operation.request.dns.clientSubnet = subnet
        }),
      Option(
        "resolver-timeout", "Time limit for the whole chain (default 3)",
        .value("seconds") { settings, text in
          guard let limit = try text.timeLimit() else { throw text.refusal("more than 0 seconds") }
          settings.operation.request.dns.timeout = limit
        }),
      Option(
        "dns-cache", "Keep answers in this directory",
        .value("dir") {
          ($0.operation.dns.cacheDirectory, $0.operation.dns.usesCache) = (try $1.nonEmpty(), true)
        }),
      Option(
        "no-dns-cache", "Keep no answers on disk", .trigger { $0.operation.dns.usesCache = false }),
      Option(
        "refresh", "Ignore cached answers, and store the new ones",
        .toggle { $0.operation.request.dns.refreshes = $1 }),
      Option(
        "max-stale", "How long past its TTL an answer may serve",
        .value("seconds") { $0.operation.request.dns.maxStale = try $1.seconds() }),
      Option(
        "allow-expired", "Use an expired answer at once, and refresh it",
        .toggle { $0.operation.request.dns.allowsExpired = $1 }),
      Option(
        "doh-url", "Resolve by this DoH server, with no fallback", isSecret: true,
        .value("url") { $0.operation.dns.add(.dohURL($1), in: $0.layer) }),
      Option(
        "doh-insecure", "Do not verify the --doh-url server",
        .toggle { $0.operation.request.dns.verifiesDoH = !$1 }),
      Option(
        "doh-cert-status", "Require OCSP stapling of the --doh-url server",
        .toggle { $0.operation.request.dns.checksDoHStatus = $1 }),
    ])
}

extension Bytes {
  fileprivate func hostPattern() throws(Failure) -> HostPattern {
    guard let pattern = try? HostPattern(self) else {
      throw refusal("a pattern such as example.com or *.example.com")
    }
    return pattern
  }
}
