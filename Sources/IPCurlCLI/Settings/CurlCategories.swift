/// The categories of curl's `--help`, which scripts search for an option. Each holds at least those
/// of our options that curl lists under it.
struct CurlCategories: OptionSet {
  let rawValue: Int

  static let auth = CurlCategories(rawValue: 1 << 0)
  static let connection = CurlCategories(rawValue: 1 << 1)
  static let curl = CurlCategories(rawValue: 1 << 2)
  static let dns = CurlCategories(rawValue: 1 << 3)
  static let global = CurlCategories(rawValue: 1 << 4)
  static let http = CurlCategories(rawValue: 1 << 5)
  static let misc = CurlCategories(rawValue: 1 << 6)
  static let output = CurlCategories(rawValue: 1 << 7)
  static let post = CurlCategories(rawValue: 1 << 8)
  static let proxy = CurlCategories(rawValue: 1 << 9)
  static let timeout = CurlCategories(rawValue: 1 << 10)
  static let tls = CurlCategories(rawValue: 1 << 11)
  static let upload = CurlCategories(rawValue: 1 << 12)
  static let verbose = CurlCategories(rawValue: 1 << 13)

  static var all: [(name: String, title: String, category: CurlCategories)] {
    [
      ("auth", "Authentication", .auth), ("connection", "Connections", .connection),
      ("curl", "The tool itself", .curl), ("dns", "Resolvers and addresses", .dns),
      ("global", "Options for the whole run", .global), ("http", "HTTP and HTTPS", .http),
      ("misc", "Options of no other category", .misc), ("output", "Where replies go", .output),
      ("post", "Bodies", .post), ("proxy", "Proxies", .proxy),
      ("timeout", "Time limits and delays", .timeout), ("tls", "TLS and certificates", .tls),
      ("upload", "Uploads", .upload), ("verbose", "Messages and traces", .verbose),
    ]
      + [
        "deprecated", "file", "ftp", "imap", "ldap", "mqtt", "pop3", "scp", "sftp", "smtp", "ssh",
        "telnet", "tftp",
      ].map { ($0, "Not supported", []) }
  }
}
