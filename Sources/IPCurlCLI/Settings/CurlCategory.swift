/// A category of curl's `--help`, which scripts search for an option. Each holds at least those of our
/// options that curl lists under it.
enum CurlCategory: String, CaseIterable {
  case auth, connection, curl, dns, global, http, misc, output, post, proxy, timeout, tls, upload,
    verbose
  case deprecated, file, ftp, imap, ldap, mqtt, pop3, scp, sftp, smtp, ssh, telnet, tftp

  var title: String {
    switch self {
    case .auth: "Authentication"
    case .connection: "Connections"
    case .curl: "The tool itself"
    case .dns: "Resolvers and addresses"
    case .global: "Options for the whole run"
    case .http: "HTTP and HTTPS"
    case .misc: "Options of no other category"
    case .output: "Where replies go"
    case .post: "Bodies"
    case .proxy: "Proxies"
    case .timeout: "Time limits and delays"
    case .tls: "TLS and certificates"
    case .upload: "Uploads"
    case .verbose: "Messages and traces"
    default: "Not supported"
    }
  }
}
