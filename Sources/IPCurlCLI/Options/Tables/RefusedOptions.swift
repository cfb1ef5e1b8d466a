/// curl's flags that ipcurl refuses, each with the reason.
let refusedOptions: [Option] = [
  refuse(
    [
      "disable-eprt", "disable-epsv", "ftp-account", "ftp-alternative-to-user", "ftp-create-dirs",
      "ftp-method", "ftp-pasv", "ftp-pret", "ftp-skip-pasv-ip", "ftp-ssl", "ftp-ssl-ccc",
      "ftp-ssl-ccc-mode", "ftp-ssl-control", "ftp-ssl-reqd", "eprt", "epsv", "krb",
    ], "it is for FTP"),
  refuse(
    ["compressed-ssh", "hostpubmd5", "hostpubsha256", "pubkey"], "it is for SSH"),
  refuse(["create-file-mode"], "it is for uploads by SSH or to file://"),
  refuse(
    [
      "login-options", "mail-auth", "mail-from", "mail-rcpt", "mail-rcpt-allowfails",
      "sasl-authzid", "sasl-ir",
    ], "it is for mail or LDAP"),
  refuse(["ssl", "ssl-reqd"], "it is for FTP and mail; to require HTTPS, use --proto =https"),
  refuse(["tftp-blksize", "tftp-no-options"], "it is for Telnet or TFTP"),
  refuse(
    ["dns-interface", "dns-ipv4-addr", "dns-ipv6-addr", "dns-servers"],
    "it needs c-ares; use --resolver udp://ADDRESS and --interface"),
  refuse(
    ["false-start", "ssl-auto-client-cert", "proxy-ssl-auto-client-cert"],
    "libcurl lacks it with OpenSSL"),
  refuse(["egd-file", "random-file", "metalink"], "curl no longer has it"),
  refuse(["libcurl"], "no single libcurl handle does what ipcurl does; see --dry-run"),
  [
    Option("append", "a", "it is for FTP", .refused),
    Option("ftp-port", "P", "it is for FTP", .refused),
    Option("list-only", "l", "it is for FTP", .refused),
    Option("quote", "Q", "it is for FTP", .refused),
    Option("use-ascii", "B", "it is for FTP", .refused),
    Option("telnet-option", "t", "it is for Telnet or TFTP", .refused),
    Option("sslv2", "2", "curl no longer has it", .refused),
    Option("sslv3", "3", "curl no longer has it", .refused),
  ],
].flatMap { $0 }

/// Flags of curl 8 that ipcurl refuses. No prefix matches them, so curl 7.88's prefixes still work.
let newerOptions: [Option] = [
  refuse(
    [
      "dump-ca-embed", "ech", "haproxy-clientip", "ip-tos", "keepalive-cnt", "mptcp",
      "parallel-max-host", "proxy-http2", "sigalgs", "ssl-sessions", "tls-earlydata",
      "trace-config", "trace-ids", "vlan-priority",
    ], "it came with curl 8, and ipcurl follows 7.88"),
  refuse(["ca-native", "proxy-ca-native"], "the system's certificates are trusted by default"),
  refuse(["ipfs-gateway"], "it is for IPFS"),
  refuse(["knownhosts"], "it is for SSH"),
  refuse(["upload-flags"], "it is for mail or LDAP"),
].flatMap { $0 }

private func refuse(_ names: [StaticString], _ reason: StaticString) -> [Option] {
  names.map { Option($0, reason, .refused) }
}
