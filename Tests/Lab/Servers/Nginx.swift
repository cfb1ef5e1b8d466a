import Foundation

/// A real nginx on 127.0.0.1 and ::1 that picks its certificate by SNI, with HTTP/2 over TLS.
///
/// | Path | Reply |
/// | --- | --- |
/// | `/` | `hello from HOST` |
/// | `/info` | JSON: `host`, `sni`, `protocol`, `address`, `cookie` |
/// | `/echo` | The request's body, with `X-Method`, `X-Host`, `X-SNI` and `X-Cookie` headers |
/// | `/login` | Sets a cookie for the domain, and redirects (307) to `/echo` on `cdn` |
/// | `/redirect/STATUS?to=URL` | That redirect |
/// | `/alt-svc` | Names this port as an HTTP/3 alternative |
/// | `/cookie?NAME=VALUE` | Sets that cookie for the host |
/// | `/gzip` | `Nginx.longText`, compressed on request |
/// | `/files/NAME` | A file from `files` |
/// | `/sink` | The size of the request's body, which is not kept |
package final class Nginx: Sendable {
  package static let (www, cdn) = ("www.lab.example", "cdn.lab.example")
  /// Whose certificate a client gets without SNI.
  package static let defaultHost = "default.lab.example"
  package static let longText = String(repeating: "All work and no play.\n", count: 500)

  /// Whether this nginx has HTTP/3, which it then speaks on the HTTPS port too.
  package static let hasQUIC = (try? Command("nginx", "-V").run().err.contains("http_v3")) ?? false

  package let httpPort: Int
  package let httpsPort: Int
  package let files: Scratch
  package let certificates: [String: Certificate]
  private let daemon: Daemon

  /// - Parameter requestLimit: It closes a connection after this many requests.
  package init(requestLimit: Int = 10_000_000) throws {
    (httpPort, httpsPort) = (try Lab.freePort(), try Lab.freePort())
    files = try Scratch()
    try files.write("long.txt", Self.longText)
    certificates = try Dictionary(
      uniqueKeysWithValues: [Self.defaultHost, Self.www, Self.cdn].map { ($0, try Certificate($0)) }
    )
    let echo = try WebServer { request in
      let seen = [
        "X-Method": request.method, "X-Host": request["Host"], "X-SNI": request["X-SNI"],
        "X-Cookie": request["Cookie"],
      ]
      return Reply(
        headers: seen.map { "\($0.key): \($0.value ?? "")" }.sorted(), body: request.body)
    }
    let sink = try WebServer(records: false) { .text("\($0.bodySize)") }

    let directory = try Scratch()
    let locations = Self.locations(files: files, echo: echo, sink: sink, httpsPort: httpsPort)
    let servers = certificates.map { [httpPort, httpsPort] host, certificate in
      let role = host == Self.defaultHost ? " default_server" : ""
      let listens = (Lab.hasIPv6 ? ["127.0.0.1", "[::1]"] : ["127.0.0.1"]).map {
        "listen \($0):\(httpPort)\(role); listen \($0):\(httpsPort) ssl http2\(role);"
          + (Self.hasQUIC ? " listen \($0):\(httpsPort) quic\(role);" : "")
      }
      return """
        server {
          server_name \(host);
          keepalive_requests \(requestLimit);
          \(listens.joined(separator: "\n"))
          ssl_certificate \(certificate.file);
          ssl_certificate_key \(certificate.keyFile);
          \(locations)
        }
        """
    }
    let configuration = try directory.write("nginx.conf", Self.configuration(servers: servers))
    daemon = try Daemon(
      server: ["nginx", "-p", directory.path, "-c", configuration], ports: [httpPort, httpsPort],
      log: directory["log"])
  }

  package func url(_ path: String = "/", host: String = Nginx.www, secure: Bool = true) -> String {
    secure ? "https://\(host):\(httpsPort)\(path)" : "http://\(host):\(httpPort)\(path)"
  }

  package func stop() { daemon.stop() }

  /// One process that never changes user, so it runs as root, as a mapped root, or as anyone.
  private static func configuration(servers: [String]) -> String {
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    return """
      daemon off;
      master_process off;
      \(geteuid() == 0 ? "user root root;" : "")
      pid nginx.pid;
      error_log stderr;
      events { worker_connections 1000; }
      http {
        \(temporary.map { "\($0)_temp_path \($0);" }.joined(separator: "\n"))
        access_log off;
        types { text/html html; }
        default_type text/plain;
        client_max_body_size 0;
        ssl_protocols TLSv1.2 TLSv1.3;
        proxy_http_version 1.1;
        proxy_set_header Host $host;
        proxy_set_header X-SNI $ssl_server_name;
        proxy_set_header Connection close;
        \(servers.joined(separator: "\n"))
      }
      """
  }

  private static func locations(files: Scratch, echo: WebServer, sink: WebServer, httpsPort: Int)
    -> String
  {
    let redirects = [301, 302, 303, 307, 308].map {
      "location = /redirect/\($0) { return \($0) $arg_to; }"
    }
    let info = [
      "host": "host", "sni": "ssl_server_name", "protocol": "server_protocol",
      "address": "server_addr", "cookie": "http_cookie",
    ]
    return """
      location = / { return 200 "hello from $host\\n"; }
      location = /info { return 200 '\(Data(json: info.mapValues { "$" + $0 }).text)\\n'; }
      location = /echo { proxy_pass http://127.0.0.1:\(echo.port); }
      location = /login {
        add_header Set-Cookie "session=lab; Domain=lab.example; Path=/; Secure";
        return 307 https://\(cdn):\(httpsPort)/echo;
      }
      \(redirects.joined(separator: "\n"))
      location = /cookie { add_header Set-Cookie "$args; Path=/"; return 200 "set\\n"; }
      location = /alt-svc { add_header Alt-Svc 'h3=":\(httpsPort)"'; return 200 "ok"; }
      location = /gzip { gzip on; gzip_types text/plain; alias \(files["long.txt"]); }
      location /files/ { alias \(files.path)/; }
      location = /sink {
        proxy_request_buffering off;
        client_body_buffer_size 1m;
        proxy_pass http://127.0.0.1:\(sink.port);
      }
      location / { return 404; }
      """
  }
}
