/// A category of curl's `--help`, which scripts search for a flag. Each holds at least those of our
/// flags that curl lists under it.
struct CurlCategory {
  static let all: [CurlCategory] =
    [
      CurlCategory(
        "auth", "Authentication", groups: ["auth"],
        flags: [
          "location-trusted", "pass", "proxy-anyauth", "proxy-basic", "proxy-negotiate",
          "proxy-ntlm", "proxy-pass", "proxy-tlsauthtype", "proxy-tlspassword", "proxy-tlsuser",
          "proxy-tlsv1", "proxy-user", "socks5-basic", "socks5-gssapi", "socks5-gssapi-nec",
          "socks5-gssapi-service", "tlsauthtype", "tlspassword", "tlsuser",
        ]),
      CurlCategory(
        "connection", "Connections", groups: ["connection", "limit"],
        flags: ["continue-at", "proto", "proto-default", "proto-redir", "request"]),
      CurlCategory(
        "curl", "The tool itself", groups: ["general", "limit"],
        flags: [
          "create-dirs", "disallow-username-in-url", "globoff", "netrc", "netrc-file",
          "netrc-optional", "no-buffer", "no-clobber", "output", "output-dir", "path-as-is",
          "proto", "proto-default", "proto-redir", "remove-on-error", "skip-existing", "url",
        ]),
      CurlCategory(
        "dns", "Resolvers and addresses", groups: ["dns"],
        flags: ["connect-to", "ipv4", "ipv6", "resolve"]),
      CurlCategory(
        "global", "Options for the whole run", groups: [],
        flags: [
          "fail-early", "parallel", "parallel-immediate", "parallel-max", "parallel-max-host",
          "progress-bar", "rate", "show-error", "stderr", "styled-output", "trace", "trace-ascii",
          "trace-config", "trace-ids", "trace-time", "verbose",
        ]),
      CurlCategory(
        "http", "HTTP and HTTPS", groups: ["http", "post", "redirect", "cookie", "cache"],
        flags: [
          "abstract-unix-socket", "anyauth", "aws-sigv4", "basic", "digest", "dump-ca-embed",
          "dump-header", "fail", "fail-with-body", "haproxy-clientip", "haproxy-protocol",
          "max-filesize", "negotiate", "no-alpn", "no-npn", "ntlm", "ntlm-wb", "oauth2-bearer",
          "proxy-header", "proxy-http2", "proxy-http3", "remote-header-name", "show-headers",
          "unix-socket",
        ]),
      CurlCategory(
        "misc", "Options of no other category", groups: [], flags: ["service-name", "xattr"]),
      CurlCategory("output", "Where replies go", groups: ["output"], flags: []),
      CurlCategory("post", "Bodies", groups: ["post"], flags: ["post301", "post302", "post303"]),
      CurlCategory(
        "proxy", "Proxies", groups: ["proxy"],
        flags: ["anyauth", "digest", "dump-ca-embed", "haproxy-clientip", "haproxy-protocol"]),
      CurlCategory(
        "timeout", "Time limits and delays", groups: [],
        flags: [
          "connect-timeout", "expect100-timeout", "happy-eyeballs-timeout-ms", "keepalive-time",
          "max-time", "retry-delay", "retry-max-time", "speed-time",
        ]),
      CurlCategory(
        "tls", "TLS and certificates", groups: ["tls", "trust"],
        flags: [
          "doh-cert-status", "doh-insecure", "proxy-ca-native", "proxy-cacert", "proxy-capath",
          "proxy-cert", "proxy-cert-type", "proxy-ciphers", "proxy-crlfile", "proxy-digest",
          "proxy-insecure", "proxy-key", "proxy-key-type", "proxy-pass", "proxy-pinnedpubkey",
          "proxy-service-name", "proxy-ssl-allow-beast", "proxy-tls13-ciphers", "proxy-tlsauthtype",
          "proxy-tlspassword", "proxy-tlsuser", "proxy-tlsv1",
        ]),
      CurlCategory("upload", "Uploads", groups: ["post"], flags: []),
      CurlCategory(
        "verbose", "Messages and traces", groups: [],
        flags: [
          "include", "no-progress-meter", "progress-bar", "show-headers", "silent", "stderr",
          "styled-output", "trace", "trace-ascii", "trace-config", "trace-ids", "trace-time",
          "verbose", "write-out",
        ]),
    ]
    + [
      "deprecated", "file", "ftp", "imap", "ldap", "mqtt", "pop3", "scp", "sftp", "smtp", "ssh",
      "telnet", "tftp",
    ].map { CurlCategory($0, "Not supported", groups: [], flags: []) }

  let name: String
  let title: String
  private let groups: [String]
  private let flags: [String]

  private init(_ name: String, _ title: String, groups: [String], flags: [String]) {
    self.name = name
    self.title = title
    self.groups = groups
    self.flags = flags
  }

  var options: [Option] {
    OptionTable.groups.flatMap { group in
      group.options.filter { groups.contains(group.name) || flags.contains($0.name) }
    }
  }
}
