/// curl's options that have no effect in ipcurl, by the reason.
let unsupportedOptions: [Option] = [
  foreign(
    "it is for FTP",
    [
      "disable-eprt", "disable-epsv", "ftp-create-dirs", "ftp-pasv", "ftp-pret", "ftp-skip-pasv-ip",
      "ftp-ssl", "ftp-ssl-ccc", "ftp-ssl-control", "ftp-ssl-reqd", "eprt", "epsv",
    ], withValues: ["ftp-account", "ftp-alternative-to-user", "ftp-method", "ftp-ssl-ccc-mode"]),
  foreign(
    "it is for SSH", ["compressed-ssh"], withValues: ["hostpubmd5", "hostpubsha256", "pubkey"]),
  foreign(
    "it is for mail or LDAP", ["mail-rcpt-allowfails", "sasl-ir"],
    withValues: ["login-options", "mail-auth", "mail-from", "mail-rcpt", "sasl-authzid"]),
  foreign("it is for Telnet or TFTP", ["tftp-no-options"], withValues: ["tftp-blksize"]),
  ["ssl", "ssl-reqd"].map {
    Option($0, "it is for FTP and mail; to require HTTPS, use --proto =https", .ignored(nil))
  },
  ["false-start", "ssl-auto-client-cert", "proxy-ssl-auto-client-cert"].map {
    Option($0, "libcurl lacks it with OpenSSL", .ignored(nil))
  },
  ["metalink", "ntlm-wb"].map { Option($0, "curl no longer has it", .ignored(nil)) },
  [
    "egd-file", "random-file", "krb", "tlsauthtype", "tlsuser", "tlspassword", "proxy-tlsauthtype",
    "proxy-tlsuser", "proxy-tlspassword",
  ].map { Option($0, "curl no longer has it", traits: .secret, .ignored("value")) },
  ["dns-interface", "dns-ipv4-addr", "dns-ipv6-addr", "dns-servers"].map {
    Option($0, "it needs c-ares; use --resolver udp://ADDRESS and --interface", .refused)
  },
  [
    Option("telnet-option", short: "t", "it is for Telnet or TFTP", .foreign("value")),
    Option("append", short: "a", "it is for FTP", .foreign(nil)),
    Option("ftp-port", short: "P", "it is for FTP", .foreign("value")),
    Option("list-only", short: "l", "it is for FTP", .foreign(nil)),
    Option("quote", short: "Q", "it is for FTP", .foreign("value")),
    Option("use-ascii", short: "B", "it is for FTP", .foreign(nil)),
    Option("ipfs-gateway", "it is for IPFS", traits: .needsWholeName, .foreign("value")),
    Option("knownhosts", "it is for SSH", traits: .needsWholeName, .foreign("value")),
    Option("upload-flags", "it is for mail or LDAP", traits: .needsWholeName, .foreign("value")),
    Option("create-file-mode", "it is for uploads by SSH or to file://", .ignored("mode")),
    Option("sslv2", short: "2", "curl no longer has it", .ignored(nil)),
    Option("sslv3", short: "3", "curl no longer has it", .ignored(nil)),
    Option("libcurl", "no single libcurl handle does what ipcurl does; see --dry-run", .refused),
    Option(
      "tls-earlydata", "it would send the request before the address race is decided",
      traits: .needsWholeName, .refused),
    Option(
      "ssl-sessions", "without early data, a saved TLS session saves no round trip",
      traits: .needsWholeName, .refused),
  ],
].flatMap { (options: [Option]) in options }

private func foreign(_ reason: StaticString, _ names: [StaticString], withValues: [StaticString])
  -> [Option]
{
  names.map { Option($0, reason, .foreign(nil)) }
    + withValues.map { Option($0, reason, .foreign("value")) }
}
