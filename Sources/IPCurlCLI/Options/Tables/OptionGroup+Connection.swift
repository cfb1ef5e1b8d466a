import Base
import CCurl
import Curl
import IPDirect

extension OptionGroup {
  static let connection = OptionGroup(
    name: "connection", title: "Connections",
    options: [
      Option(
        "resolve", "Use these addresses for a host and port",
        .value("host:port:addresses") {
          $0.operation.resolveEntries.append(try ResolveTable.Entry($1))
        }),
      Option(
        "connect-to", "Connect to another host or port than the URL's",
        .value("host:port:host:port") { $0.operation.request.connectTo.append(try ConnectTo($1)) }),
      Option(
        "ipv4", "4", "Use IPv4 addresses only",
        .trigger { $0.operation.request.network.family = .v4 }),
      Option(
        "ipv6", "6", "Use IPv6 addresses only",
        .trigger { $0.operation.request.network.family = .v6 }),
      Option(
        "happy-eyeballs-timeout-ms", "An address's head start on the next (default 200)",
        .value("ms") { $0.operation.request.raceDelay = Seconds(try $1.integer()) / 1000 }),
      Option(
        "interface", "Send from this device or local address",
        .value("name") { $0.operation.request.network.interface = $1.isEmpty ? nil : $1 }),
      Option(
        "local-port", "Send from this port, or one of a range",
        .value("port[-port]") { settings, text in
          let first = try text.upTo("-").trimmed.integer(in: 0...65535)
          let last = try text.cut(at: "-")?.after.trimmed.integer(in: first...65535) ?? first
          settings.set(Setting(CURLOPT_LOCALPORT, first))
          settings.set(Setting(CURLOPT_LOCALPORTRANGE, last - first + 1))
        }),
      Option(
        "unix-socket", "Connect to this Unix socket",
        .value("path") {
          $0.operation.request.unixSocket = Setting(CURLOPT_UNIX_SOCKET_PATH, try $1.nonEmpty())
        }),
      Option(
        "abstract-unix-socket", "Connect to this abstract Unix socket",
        .value("name") {
          $0.operation.request.unixSocket = Setting(CURLOPT_ABSTRACT_UNIX_SOCKET, try $1.nonEmpty())
        }),
      Option(
        "haproxy-protocol", "Begin with a PROXY protocol v1 line",
        .curlToggle(CURLOPT_HAPROXYPROTOCOL)),
      Option(
        "tcp-nodelay", "Send small packets at once (the default)", .curlToggle(CURLOPT_TCP_NODELAY)),
      Option("tcp-fastopen", "Use TCP Fast Open", .curlToggle(CURLOPT_TCP_FASTOPEN)),
      Option(
        "no-keepalive", "Send no TCP keepalive probes",
        .toggle { $0.set(Setting(CURLOPT_TCP_KEEPALIVE, !$1)) }),
      Option(
        "keepalive-time", "Idle time before and between probes",
        .value("seconds") { settings, text in
          let time = try text.integer()
          for option in [CURLOPT_TCP_KEEPIDLE, CURLOPT_TCP_KEEPINTVL] {
            settings.set(Setting(option, time == 0 ? 60 : time))
          }
        }),
    ])

  static let limits = OptionGroup(
    name: "limit", title: "Limits, retries and parallel transfers",
    options: [
      Option(
        "max-time", "m", "Time limit for a transfer, lookups included",
        .value("seconds") { $0.operation.request.maxTime = try $1.timeLimit() }),
      Option(
        "connect-timeout", "Time limit for lookup and handshake",
        .value("seconds") { $0.operation.request.connectTimeout = try $1.timeLimit() }),
      Option(
        "max-filesize", "Refuse a body larger than this",
        .value("size") { $0.set(Setting(CURLOPT_MAXFILESIZE_LARGE, try $1.size())) }),
      Option(
        "limit-rate", "Move at most this many bytes a second: 200K",
        .value("size") {
          $0.set(Setting(CURLOPT_MAX_RECV_SPEED_LARGE, try $1.size()))
          $0.set(Setting(CURLOPT_MAX_SEND_SPEED_LARGE, try $1.size()))
        }),
      Option(
        "speed-limit", "Y", "Give up below this many bytes a second",
        .value("bytes") { $0.set(Setting(CURLOPT_LOW_SPEED_LIMIT, try $1.integer())) }),
      Option(
        "speed-time", "y", "...once that has lasted this long (default 30)",
        .value("seconds") { $0.set(Setting(CURLOPT_LOW_SPEED_TIME, try $1.integer())) }),
      Option(
        "retry", "Try again this often after a passing failure",
        .value("num") { $0.operation.retry.limit = try $1.integer() }),
      Option(
        "retry-delay", "Wait this long between tries, without doubling",
        .value("seconds") { $0.operation.retry.delay = try $1.timeLimit() }),
      Option(
        "retry-max-time", "Start no retry after this long",
        .value("seconds") { $0.operation.retry.maxTime = try $1.timeLimit() }),
      Option(
        "retry-connrefused", "Retry a refused connection too",
        .toggle { $0.operation.retry.includesRefusals = $1 }),
      Option(
        "retry-all-errors", "Retry after any failure",
        .toggle { $0.operation.retry.includesAllErrors = $1 }),
      Option("fail-early", "Stop at the first URL that fails", .toggle { $0.failsEarly = $1 }),
      Option(
        "rate", "Start at most this many transfers: 10/s, 5/m, 2/h",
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
      Option("parallel", "Z", "Run the transfers side by side", .toggle { $0.isParallel = $1 }),
      Option(
        "parallel-max", "At most this many at once (default 50, up to 300)",
        .value("num") { settings, text in
          let limit = try text.integer()
          settings.parallelLimit = limit == 0 ? 50 : min(limit, 300)
        }),
      Option(
        "parallel-immediate", "Open more connections rather than wait to share",
        .toggle { $0.waitsToMultiplex = !$1 }),
    ])
}
