import Foundation
import Lab

/// Starts the lab, prints its whereabouts for a shell, and waits to be interrupted.
func serve() throws -> Never {
  let network = try Network()
  if Lab.isIsolated { _ = try Lab.systemDNS() }
  let mocks: [(String, any Service)] = [
    ("JSON", .json()), ("ALIDNS", .alidns), ("EMAS1", .emas(api: 1)),
    ("EMAS2", .emas(cipher: .gcm)), ("TENCENT", .tencent(.aes)),
  ]
  var variables = [
    ("IPCURL_RESOLVER", network.dnsdist.spec()),
    ("LAB_CA", Certificate.authority.file),
    ("LAB_HTTP_PORT", "\(network.nginx.httpPort)"),
    ("LAB_HTTPS_PORT", "\(network.nginx.httpsPort)"),
    ("LAB_WWW", network.nginx.url("")),
    ("LAB_CDN", network.nginx.url("", host: Nginx.cdn)),
    ("LAB_FILES", network.nginx.files.path),
    ("LAB_DOH_URL", network.dnsdist.dohURL),
    ("LAB_DOH", network.dnsdist.spec(.https)),
    ("LAB_DOT", network.dnsdist.spec(.tls)),
    ("LAB_UDP", network.dnsdist.spec(.udp)),
    ("LAB_TCP", network.dnsdist.spec(.tcp)),
    ("LAB_LIAR", network.hijacker.spec),
    ("LAB_HTTP_PROXY", try Proxy(.http).url),
    ("LAB_SOCKS_PROXY", try Proxy(.socks5h).url),
  ]
  for (name, service) in mocks {
    let resolver = try MockResolver(service, zone: network.dnsdist.zone, name: name.lowercased())
    variables.append(("LAB_\(name)", resolver.spec))
  }
  say(variables.map { "export \($0)='\($1)'" }.joined(separator: "\n"))
  say("# The lab runs until process \(getpid()) ends.")
  while true { pause() }
}
