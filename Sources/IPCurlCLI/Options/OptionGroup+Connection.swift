import Base
import CCurl
import Connect
import Curl

extension OptionGroup {
  static let connection = OptionGroup(
    name: "connection", title: "Connections", role: .request, categories: [.connection],
    options: [
      Option(
        "resolve", "Use these addresses for a host and port",
        detail: """
          The host may be *, for any host on that port. Separate addresses with commas. -HOST:PORT
          drops an earlier entry. --ip does the same without the host and port.

            --resolve example.com:443:192.0.2.7
          """, role: .everyMode, traits: [.decidesAddress, .holdsAcrossNext], categories: [.dns],
        .value("host:port:addresses") { $0.operation.add(try ResolveTable.Entry($1)) }),
      Option(
        "connect-to", "Connect to another host or port than the URL's",
        detail: """
          The first pair is matched against the URL, and the second is resolved and connected to. An
          empty part matches anything, or changes nothing. The request and the certificate check
          keep the URL's name.

            --connect-to example.com:443:edge.example.net:
          """, role: .server, traits: .decidesAddress, categories: [.dns],
        .value("host:port:host:port") { $0.operation.request.connectTo.append(try ConnectTo($1)) }),
      Option(
        "ipv4", short: "4", "Use IPv4 addresses only", role: .everyMode, traits: .decidesAddress,
        categories: [.dns], choice: .family,
        .trigger { $0.operation.request.network.family = .v4 }),
      Option(
        "ipv6", short: "6", "Use IPv6 addresses only", role: .everyMode, traits: .decidesAddress,
        categories: [.dns], choice: .family,
        .trigger { $0.operation.request.network.family = .v6 }),
      Option(
        "happy-eyeballs-timeout-ms", "An address's head start on the next (default 200)",
        role: .connection, categories: [.timeout],
        .value("ms") { $0.operation.request.raceDelay = Seconds(try $1.integer()) / 1000 }),
      Option(
        "interface", "Send from this device or local address", role: .everyMode,
        traits: .decidesAddress,
        .value("name") { $0.operation.request.network.interface = $1.isEmpty ? nil : $1 }),
      Option(
        "local-port", "Send from this port, or one of a range", traits: .needsOwnProcess,
        .value("port[-port]") { settings, text in
          let first = try text.upTo("-").trimmed.integer(in: 0...65535)
          let last = try text.cut(at: "-")?.after.trimmed.integer(in: first...65535) ?? first
          settings.set(CurlOption(CURLOPT_LOCALPORT, first))
          settings.set(CurlOption(CURLOPT_LOCALPORTRANGE, last - first + 1))
          settings.operation.request.socketOptions.sharesLocalPort = first > 0 && first == last
        }),
      Option(
        "unix-socket", "Connect to this Unix socket", role: .server, traits: .decidesAddress,
        categories: [.http], choice: .unixSocket,
        .value(.path("path")) {
          $0.operation.request.unixSocket = .path(try $1.nonEmpty())
        }),
      Option(
        "abstract-unix-socket", "Connect to this abstract Unix socket", role: .server,
        traits: .decidesAddress, categories: [.http], choice: .unixSocket,
        .value("name") {
          $0.operation.request.unixSocket = .abstract(name: try $1.nonEmpty())
        }),
      Option(
        "haproxy-protocol", "Begin with a PROXY protocol v1 line", traits: .decidesAddress,
        categories: [.http, .proxy],
        .curlToggle(CURLOPT_HAPROXYPROTOCOL)),
      Option(
        "haproxy-clientip", "Begin with such a line for this client address",
        detail: "It needs libcurl 8.2.", traits: [.needsWholeName, .decidesAddress],
        categories: [.http, .proxy],
        .curlText("address", IPCURL_OPT_HAPROXY_CLIENT_IP)),
      Option(
        "ip-tos", "Set the packets' type of service or traffic class",
        detail: """
          The value is a number up to 255, or a name such as CS1, AF21, EF or LOWDELAY.
          """, traits: .needsWholeName,
        .value("class") { $0.operation.request.socketOptions.trafficClass = try $1.trafficClass() }),
      Option(
        "vlan-priority", "Set the packets' priority on a VLAN: 0 to 7", traits: .needsWholeName,
        .value("num") { $0.operation.request.socketOptions.priority = try $1.integer(in: 0...7) }),
      Option(
        "mptcp", "Offer Multipath TCP", traits: .needsWholeName,
        .toggle { $0.operation.request.socketOptions.usesMultipath = $1 }),
      Option(
        "tcp-nodelay", "Send small packets at once (the default)", traits: .leavesResponse,
        .curlToggle(CURLOPT_TCP_NODELAY)),
      Option(
        "tcp-fastopen", "Use TCP Fast Open", traits: .leavesResponse,
        .curlToggle(CURLOPT_TCP_FASTOPEN)),
      Option(
        "no-keepalive", "Send no TCP keepalive probes", traits: .leavesResponse,
        .toggle { $0.set(CurlOption(CURLOPT_TCP_KEEPALIVE, !$1)) }),
      Option(
        "keepalive-time", "Idle time before and between probes", traits: .leavesResponse,
        categories: [.timeout],
        .value("seconds") { settings, text in
          let time = try text.integer()
          for option in [CURLOPT_TCP_KEEPIDLE, CURLOPT_TCP_KEEPINTVL] {
            settings.set(CurlOption(option, time == 0 ? 60 : time))
          }
        }),
      Option(
        "keepalive-cnt", "Give up after this many unanswered probes", traits: .needsWholeName,
        .value("num") { settings, text in
          // Linux takes 127 at most.
          let count = min(try text.integer(), 127)
          settings.operation.request.socketOptions.keepaliveProbes = count > 0 ? count : nil
        }),
    ])

  static let limits = OptionGroup(
    name: "limit", title: "Limits, retries and parallel transfers", role: .request,
    categories: [.connection, .curl],
    options: [
      Option(
        "max-time", short: "m", "Time limit for a transfer, lookups included",
        detail: """
          It covers every redirect, and starts afresh for each retry. Fractions such as 0.5 are
          allowed.
          """, role: .ownWork, categories: [.timeout],
        .value("seconds") { $0.operation.request.maxTime = try $1.timeLimit() }),
      Option(
        "connect-timeout", "Time limit for lookup and handshake", role: .everyMode,
        categories: [.timeout],
        .value("seconds") { $0.operation.request.connectTimeout = try $1.timeLimit() }),
      Option(
        "max-filesize", "Refuse a body larger than this",
        detail: """
          K, M and G are powers of 1024. The exit code is 63. A body whose size is not announced is
          cut off at the limit, and under --compressed the decoded bytes count too. The body of a
          redirect that is followed does not count.
          """, categories: [.http],
        .value("size") { $0.operation.request.maxFileSize = try $1.size() }),
      Option(
        "limit-rate", "Move at most this many bytes a second: 200K",
        .value("size") { $0.operation.request.rateLimit = try $1.size() }),
      Option(
        "speed-limit", short: "Y", "Give up below this many bytes a second",
        detail: """
          The transfer exits 28 once it has been this slow for --speed-time seconds.
          """,
        .value("bytes") { $0.operation.lowSpeedLimit = try $1.integer() }),
      Option(
        "speed-time", short: "y", "How long -Y bears a slow transfer (default 30)",
        categories: [.timeout],
        .value("seconds") { $0.operation.lowSpeedTime = try $1.integer() }),
      Option(
        "retry", "Try again this often after a transient failure",
        detail: """
          Those are a timeout, a failed lookup, a failed check, and the statuses 408, 429, 500, 502,
          503, 504, 522 and 524. The wait starts at a second and doubles up to ten minutes, unless
          the server sends Retry-After. The next try starts with another address, if there is one.

          A GET or HEAD is also tried again after a reset, an empty reply, a cut handshake or a cut
          body. After a failed check, a POST and the like need --repeat-unsafe.

          A try that is retried writes nothing, unless -i is given. If a pipe has part of a body,
          the next try asks for the rest, and fails unless that is of the same version. A file
          starts again, unless -C - or --expect-sha256 is given.
          """, role: .retry,
        rule: { settings, _ in
          settings.mode == .lookup && settings.operation.retry.limit > 0 ? .needsRequest : nil
        },
        .value("num") { $0.operation.retry.limit = try $1.integer() }),
      Option(
        "retry-delay", "Wait this long between tries, without doubling", role: .retry,
        categories: [.timeout],
        .value("seconds") { $0.operation.retry.delay = try $1.timeLimit() }),
      Option(
        "retry-max-time", "Start no retry after this long", role: .retry, categories: [.timeout],
        .value("seconds") { $0.operation.retry.maxTime = try $1.timeLimit() }),
      Option(
        "retry-connrefused", "Retry a refused connection too", role: .retry,
        .toggle { $0.operation.retry.includesRefusals = $1 }),
      Option(
        "retry-all-errors", "Retry after any failure",
        detail: """
          An error status counts only with -f. The request is sent again even if the server may have
          acted on it.
          """, role: .retry,
        .toggle { $0.operation.retry.includesAllErrors = $1 }),
      Option(
        "fail-early", "Stop at the first URL that fails", role: .ownWork, categories: [.global],
        .toggle { $0.failsEarly = $1 }),
      Option(
        "rate", "Start at most this many transfers: 10/s, 5/m, 2/h",
        detail: """
          The unit is s, m, h (the default) or d, and may have a count: 5/15s. The starts are spread
          evenly.
          """, role: .ownWork, categories: [.global],
        .value("num/unit") { settings, text in
          let unit = text.cut(at: "/")?.after ?? "h"
          let multiple =
            unit.count > 1 ? try unit.taking(unit.count - 1).integer(in: 1...100_000) : 1
          let period: Seconds = try Bytes(unit.array.suffix(1)).choice([
            "s": 1, "m": 60, "h": 3600, "d": 86400,
          ])
          settings.interval =
            period * Seconds(multiple) / Seconds(try text.upTo("/").integer(in: 1...Int(Int32.max)))
        }),
      Option(
        "parallel", short: "Z", "Run the transfers side by side",
        detail: """
          Transfers to one host share one lookup, and over HTTP/2 one connection. Give each its own
          file, since bodies on standard output would mix.
          """, role: .scheduling, categories: [.global], .toggle { $0.isParallel = $1 }),
      Option(
        "parallel-max", "At most this many at once (default 50, up to 300)", role: .scheduling,
        categories: [.global],
        .value("num") { settings, text in
          let limit = try text.integer()
          settings.parallelLimit = limit == 0 ? 50 : min(limit, 300)
        }),
      Option(
        "parallel-max-host", "At most this many connections to one host",
        detail: """
          The limit is for each scheme, host and port, and 0 is none. Transfers wait their turn,
          unless they can share a connection over HTTP/2.
          """, role: .scheduling, traits: .needsWholeName, categories: [.global],
        .value("num") { settings, text in
          let limit = try text.integer()
          settings.hostLimit = limit > 0 ? limit : nil
        }),
      Option(
        "parallel-immediate", "Open more connections rather than wait to share", role: .scheduling,
        categories: [.global],
        .toggle { $0.waitsToMultiplex = !$1 }),
    ])
}
