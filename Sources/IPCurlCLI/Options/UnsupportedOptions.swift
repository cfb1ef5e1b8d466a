/// curl's flags that have no effect in ipcurl, each with the reason.
let unsupportedOptions: [Option] = foreignOptions + ignoredOptions + refusedOptions

private let foreignOptions: [Option] = [
  list(
    [
      "disable-eprt", "disable-epsv", "ftp-create-dirs", "ftp-pasv", "ftp-pret", "ftp-skip-pasv-ip",
      "ftp-ssl", "ftp-ssl-ccc", "ftp-ssl-control", "ftp-ssl-reqd", "eprt", "epsv",
    ], "it is for FTP", .foreign(nil)),
  list(
    ["ftp-account", "ftp-alternative-to-user", "ftp-method", "ftp-ssl-ccc-mode"], "it is for FTP",
    .foreign("value")),
  list(["compressed-ssh"], "it is for SSH", .foreign(nil)),
  list(["hostpubmd5", "hostpubsha256", "pubkey"], "it is for SSH", .foreign("value")),
  list(["mail-rcpt-allowfails", "sasl-ir"], "it is for mail or LDAP", .foreign(nil)),
  list(
    ["login-options", "mail-auth", "mail-from", "mail-rcpt", "sasl-authzid"],
    "it is for mail or LDAP", .foreign("value")),
  [
    Option("tftp-blksize", "it is for Telnet or TFTP", .foreign("value")),
    Option("tftp-no-options", "it is for Telnet or TFTP", .foreign(nil)),
    Option("telnet-option", short: "t", "it is for Telnet or TFTP", .foreign("value")),
    Option("append", short: "a", "it is for FTP", .foreign(nil)),
    Option("ftp-port", short: "P", "it is for FTP", .foreign("value")),
    Option("list-only", short: "l", "it is for FTP", .foreign(nil)),
    Option("quote", short: "Q", "it is for FTP", .foreign("value")),
    Option("use-ascii", short: "B", "it is for FTP", .foreign(nil)),
    Option("ipfs-gateway", "it is for IPFS", traits: .needsWholeName, .foreign("value")),
    Option("knownhosts", "it is for SSH", traits: .needsWholeName, .foreign("value")),
    Option("upload-flags", "it is for mail or LDAP", traits: .needsWholeName, .foreign("value")),
  ],
].flatMap { $0 }

private let ignoredOptions: [Option] = [
  list(["create-file-mode"], "it is for uploads by SSH or to file://", .ignored("mode")),
  list(
    ["ssl", "ssl-reqd"], "it is for FTP and mail; to require HTTPS, use --proto =https",
    .ignored(nil)),
  list(
    ["false-start", "ssl-auto-client-cert", "proxy-ssl-auto-client-cert"],
    "libcurl lacks it with OpenSSL", .ignored(nil)),
  list(
    ["egd-file", "random-file", "krb", "tlsauthtype", "proxy-tlsauthtype"], "curl no longer has it",
    .ignored("value")),
  ["tlsuser", "tlspassword", "proxy-tlsuser", "proxy-tlspassword"].map {
    Option($0, "curl no longer has it", traits: .secret, .ignored("value"))
  },
  [
    Option("ntlm-wb", "curl no longer has it", .ignored(nil)),
    Option("metalink", "curl no longer has it", .ignored(nil)),
    Option("sslv2", short: "2", "curl no longer has it", .ignored(nil)),
    Option("sslv3", short: "3", "curl no longer has it", .ignored(nil)),
  ],
].flatMap { $0 }

private let refusedOptions: [Option] =
  list(
    ["dns-interface", "dns-ipv4-addr", "dns-ipv6-addr", "dns-servers"],
    "it needs c-ares; use --resolver udp://ADDRESS and --interface", .refused) + [
    Option("libcurl", "no single libcurl handle does what ipcurl does; see --dry-run", .refused),
    Option(
      "tls-earlydata", "it would send the request before the address race is decided",
      traits: .needsWholeName, .refused),
    Option(
      "ssl-sessions", "without early data, a saved TLS session saves no round trip",
      traits: .needsWholeName, .refused),
  ]

private func list(_ names: [StaticString], _ reason: StaticString, _ action: Option.Action)
  -> [Option]
{
  names.map { Option($0, reason, action) }
}
