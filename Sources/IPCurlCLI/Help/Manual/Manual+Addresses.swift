import HTTPDNS

extension Manual {
  static var addressRules: [Block] {
    let rules: KeyValuePairs = [
      "1. pinned": "--ip gives addresses for the host.",
      "2. proxy": """
      The request goes through a Unix socket, or through a proxy that takes names. socks4:// and
      socks5:// proxies take addresses, and --tunnel-ip treats every proxy so.
      """,
      "3. pinned": "A --resolve entry matches the host and port.",
      "4. literal": "The host is an IP address, localhost, or a name under localhost.",
      "5. system": """
      The host is in /etc/hosts (unless --no-etc-hosts is given), it is a local name,
      --httpdns-only or --httpdns-skip leaves it out, or the resolver is system.
      """,
      "6. cache": "An earlier answer is still within its TTL.",
      "7. httpdns": "A resolver answers with addresses.",
      "8. stale": """
      An expired answer is within --max-stale, and either --allow-expired is set, or no resolver
      gave an address and none denied or blocked the name.
      """,
      "9. fallback": """
      HTTPDNS had no address, or none that could be reached, so system DNS is asked.
      --no-fallback makes this a failure, and so does a block by a resolver that you named.
      """,
    ]
    return Block.prose(
      """
      Each host, a redirect's included, takes the first of these rules that fits, after
      --connect-to has had its turn. The rule's name is what %{dns_source} and the reports show.
      """) + Block.terms(rules)
      + Block.prose(
        """
        Only verified HTTPS uses a stale answer, or falls back from addresses that HTTPDNS did
        give, because only a certificate can show that the right server answered. A bad certificate
        never leads to a fallback. Stale answers and fallbacks are announced on standard error.

        Over plain HTTP and under -k, a fallback needs proof. The address must have been in the
        resolvers' last answer, pass a verified handshake for the name on port 443, or look like an
        intranet's. Otherwise the exit code is 6. --fallback takes system DNS's word without proof.

        If the addresses of verified HTTPS all fail, or none has connected after a second, the other
        resolvers are asked for a second opinion. Over plain HTTP a wrong address goes unnoticed, so a
        resolver that a certificate has proved wrong about a name is not asked about it for a week.

        The default resolvers are never told of local names: a single label, a name without a
        public suffix such as db.consul, or one under home.arpa or a search domain of resolv.conf.
        Those go to system DNS, unless you name a resolver. With ndots above 1 in resolv.conf, a
        short name is first tried under the local search domains, whatever the resolver. No
        resolver is asked about an .onion name.
        """)
  }

  static var resolverChain: [Block] {
    Block.prose(
      """
      The chain of resolvers comes from --resolver, else from IPCURL_RESOLVER, else from the config
      files. The default is \(Resolver.defaultNames.joined(separator: ", ")). When one resolver
      gives no address or is slow the next starts too, and the first address is used. Under
      --no-fallback, an answer that the name does not exist ends the lookup.

      A resolver's certificate is always verified. The request's headers, cookies, logins, pins, -k
      and --cacert do not apply to a --resolver; --interface and the proxy options do.
      """)
  }

  static var resolverSpecs: [Block] {
    let services: KeyValuePairs = [
      Resolver.defaultNames.joined(separator: ", "):
        "Public DNS over HTTPS at built-in addresses. No account is needed.",
      "https://HOST/PATH[,method=get|post]":
        "Any DNS over HTTPS server (RFC 8484). Without method=, POST follows a refused GET.",
      "json,url=URL": "A JSON API like Google's, Cloudflare's or Alibaba's.",
      "alidns,account=ID,key-id=ID,secret=S": "Alibaba Public DNS, with signed queries.",
      "emas,account=ID[,secret=S][,key=K][,cipher=gcm|cbc][,api=1|2]":
        "Alibaba EMAS HTTPDNS. The secret signs queries, and the key encrypts them.",
      "tencent,account=ID,token=T": "Tencent Cloud HTTPDNS over HTTPS.",
      "tencent,account=ID,key=K[,cipher=aes|des]": "Tencent Cloud HTTPDNS, encrypted with a key.",
      "udp://IP[:PORT], tcp://IP[:PORT]": "Plain DNS.",
      "tls://HOST[:PORT]": "DNS over TLS.",
      "hosts,file=PATH": "A file laid out like /etc/hosts.",
      "system": "The resolver of the operating system.",
    ]
    return [.paragraph("A spec is one of these:")] + Block.terms(services)
      + Block.prose(
        """
        A network resolver takes more fields, each after a comma: url= for another endpoint,
        address= for the endpoint's IP address, cacert= for a file of CAs to verify it by, and name=
        for its label in reports. To keep a secret off the command line, write it as env:NAME or
        file:PATH.
        """)
  }
}
