import Base
import HTTPDNS

extension OptionGroup {
  static let resolvers = OptionGroup(
    name: "dns", title: "Resolvers and addresses", role: .everyMode,
    traits: [.needsWholeName, .decidesAddress, .holdsAcrossNext], categories: [.dns],
    options: [
      Option(
        "resolver", "Ask this resolver; repeat for a chain",
        detail: """
          The first one named is asked first. Those on the command line replace the chain of
          IPCURL_RESOLVER and of the config files, and hold across --next.

            --resolver cloudflare --resolver udp://192.0.2.53
          """, traits: [.namesResolver, .inShortHelp],
        .value(.words("spec", specWords)) { $0.operation.dns.add(.spec($1), in: $0.layer) }),
      Option(
        "ip", "Use these addresses for the URL's host",
        detail: """
          Separate addresses with commas, or repeat the flag. They hold on any port and through any
          proxy, and the URL's host is not looked up. The Host header, SNI and the certificate check
          keep the URL's name. A redirect to another host is resolved as usual.

          A name stands for the addresses that the resolvers give it, as for a CDN's CNAME target. @FILE
          takes every field of a file that is an address, where # starts a comment.

            --ip 192.0.2.7,2001:db8::7
            --ip example.com.cdn.example.net
          """, role: .server, traits: [.firstHostOnly, .inShortHelp], choice: .address,
        rule: { settings, _ in settings.mode == .lookup ? .needsRequest : nil },
        .valueOrFile(.textOrFile("addresses|@file"), purpose: "address file") {
          try $0.operation.pin(to: $1)
        }),
      Option(
        "tunnel-ip", "Give a proxy the address in place of the name",
        detail: """
          An HTTP or socks5h proxy would look the name up in its own DNS. With this flag ipcurl
          resolves it, and asks the proxy for a tunnel to the address.
          """, role: .connection,
        .toggle { $0.operation.request.dns.tunnelsAddress = $1 }),
      Option(
        "no-fallback", "Fail where HTTPDNS has no address",
        detail: """
          System DNS is then not asked in HTTPDNS's place: a host without an address exits 6, and
          one whose addresses are unreachable keeps the connect error. Names in /etc/hosts and names
          that a filter leaves out still go to the system.

          The opposite, --fallback, sends a plain HTTP or -k request to system DNS's address even
          without proof that it is the site's. A hotspot's login page needs that.
          """,
        .toggle { $0.operation.dns.fallsBack = !$1 }),
      Option(
        "no-etc-hosts", "Ignore /etc/hosts for the URL's host",
        detail: """
          A name that is listed there is then looked up like any other, also on a redirect and in
          the fallback. The baseline of --compare, --probe and --lookup --all still sees the file,
          and so do the names of proxies and resolvers.
          """,
        .toggle { $0.operation.request.dns.skipsEtcHosts = $1 }),
      Option(
        "httpdns-only", "Use HTTPDNS for matching hosts alone",
        detail: """
          A pattern is a name such as example.com, or *.example.com for the names below it. Repeat
          the flag for more. Other hosts go to system DNS.
          """,
        .value("pattern") { $0.operation.request.dns.only.append(try $1.hostPattern()) }),
      Option(
        "httpdns-skip", "Leave matching hosts to system DNS",
        detail: """
          Patterns are as for --httpdns-only, and the flag may be repeated. A host that matches both
          flags is skipped.
          """,
        .value("pattern") { $0.operation.request.dns.skip.append(try $1.hostPattern()) }),
      Option(
        "client-subnet", "Ask as a client in that network",
        detail: """
          A CDN then answers as it would for users there. Answers are cached apart for each network.
          A resolver is free to ignore it. Under --probe and --lookup, repeat the flag to ask for
          several regions; the report then says which of them get each address.

            --client-subnet north=203.0.113.0/24
          """,
        .value("[name=]cidr") { settings, text in
          let named = text.cut(atLast: "=")
          guard let subnet = Subnet(named?.after ?? text), named?.before.isEmpty != true else {
            throw text.usageError("a network such as 203.0.113.0/24")
          }
          try settings.operation.dns.add(
            .init(name: named?.before, subnet: subnet), in: settings.layer)
        }),
      Option(
        "resolver-timeout", "Time limit for the whole chain (default 3)",
        detail: """
          When it runs out, a stale answer or system DNS takes over. --connect-timeout and
          --max-time count the lookup too, and may end it sooner.
          """,
        .value("time") { settings, text in
          let limit = try text.time()
          guard limit > 0 else { throw text.usageError("more than 0 seconds") }
          settings.operation.request.dns.timeout = limit
        }),
      Option(
        "dns-cache", "Keep answers in this directory",
        detail: """
          The default is $XDG_CACHE_HOME/ipcurl, or else ~/.cache/ipcurl. Any number of runs can
          share one directory.
          """,
        .value(.directory) {
          $0.operation.dns.cacheDirectory = try $1.nonEmpty()
          $0.operation.dns.usesCache = true
        }),
      Option(
        "no-dns-cache", "Keep no answers on disk",
        detail: """
          None are read from it either. The transfers of one run still share their lookups.
          """, .trigger { $0.operation.dns.usesCache = false }),
      Option(
        "refresh", "Ignore cached answers, and store the new ones",
        detail: """
          Use it when a record has changed before its TTL is over.
          """,
        .toggle { $0.operation.request.dns.refreshes = $1 }),
      Option(
        "max-stale", "How long past its TTL an answer may serve",
        detail: """
          A time is in seconds, or has a unit. The default is 1d, a day; 0 is never. An expired answer serves only verified HTTPS,
          when the resolvers have no answer or under --allow-expired. Its address may also get a
          handshake during the lookup, and the request only if the new answer confirms it.
          """, role: .staleAnswers,
        .value("time") { $0.operation.request.dns.maxStale = try $1.time() }),
      Option(
        "allow-expired", "Use an expired answer at once, and refresh it",
        detail: """
          The request does not wait for the lookup, whose answer is stored for the next run. It
          holds for verified HTTPS only, and within --max-stale.
          """, role: .staleAnswers,
        .toggle { $0.operation.request.dns.allowsExpired = $1 }),
      Option(
        "doh-url", "Resolve by this DoH server, with no fallback",
        detail: """
          The server joins the chain like a --resolver, but under curl's rules: --cacert applies to
          it, and --no-fallback is implied. --fallback undoes that, and then needs no proof for
          plain HTTP.
          """, traits: .namesResolver,
        .value("url") { $0.operation.dns.add(.dohURL($1), in: $0.layer) }),
      Option(
        "doh-insecure", "Do not verify the --doh-url server", categories: [.tls],
        .toggle { $0.operation.request.dns.verifiesDoH = !$1 }),
      Option(
        "doh-cert-status", "Require OCSP stapling of the --doh-url server", traits: .narrowsTrust,
        categories: [.tls],
        .toggle { $0.operation.request.dns.checksDoHStatus = $1 }),
    ])

  static var specWords: [String] {
    Resolver.defaultNames + [
      "system", "emas,account=", "tencent,account=", "json,url=", "hosts,file=", "https://",
      "tls://",
      "tcp://", "udp://",
    ]
  }
}

extension Operation {
  private static let pinnedNameLimit = 16

  /// Takes the value of `--ip`.
  fileprivate mutating func pin(to argument: Option.Argument) throws(Failure) {
    switch argument {
    case .file(let path, let text):
      let list = try AddressList(text, at: path)
      request.pin.addresses += list.addresses
      listedPorts.formUnion(list.ports)
      warnings += list.warnings
    case .text(let value):
      for field in value.fields(",").map(\.trimmed) {
        if let address = IPAddress(field) {
          request.pin.addresses.append(address)
        } else {
          request.pin.names.append(try field.pinnedName())
        }
      }
    }
    request.pin.addresses = request.pin.addresses.uniqued
    request.pin.names = request.pin.names.uniqued
    guard request.pin.addresses.count <= AddressList.addressLimit else {
      throw Failure(.usage, "there may be at most \(AddressList.addressLimit) addresses")
    }
    guard request.pin.names.count <= Self.pinnedNameLimit else {
      throw Failure(.usage, "there may be at most \(Self.pinnedNameLimit) names")
    }
  }
}

extension Bytes {
  /// A single word, or a name whose top-level domain starts with a digit, is a mistyped address.
  fileprivate func pinnedName() throws(Failure) -> Hostname {
    guard let name = try? Hostname(self),
      name.bytes == "localhost" || name.bytes.cut(atLast: ".")?.after.first?.isDigit == false
    else {
      throw usageError("an IP address or a domain name")
    }
    return name
  }

  fileprivate func hostPattern() throws(Failure) -> HostPattern {
    guard let pattern = try? HostPattern(self) else {
      throw usageError("a pattern such as example.com or *.example.com")
    }
    return pattern
  }
}
