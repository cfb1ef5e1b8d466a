import Base
import Curl
import HTTPDNS
import IPDirect

/// A finished transfer, as the variables of `-w` see it.
struct WriteOutVariables {
  enum Value {
    case text(Bytes?)
    case number(Int?)
    /// Three digits, so that none is `000`.
    case status(Int)
    case time(Seconds)

    var plain: Bytes {
      switch self {
      case .text(let text): text ?? ""
      case .number(let number): number.map { "\($0)" } ?? ""
      case .status(let status): Bytes(String(status).padded(left: 3, with: "0"))
      case .time(let time): Bytes(time.fixed(6))
      }
    }

    var json: JSON {
      switch self {
      case .text(let text): JSON(text?.string)
      case .number(let number): JSON(number)
      case .status(let status): .integer(status)
      case .time(let time): .decimal(time, places: 6)
      }
    }
  }

  let record: TransferRecord
  let target: Target
  let fileName: Bytes?
  let retries: Int
  /// The bytes that went to the output.
  let delivered: Int
  let keepsDotSegments: Bool
  /// Counts the transfers of the run.
  let serial: Int

  static let names: [String] =
    meanings.flatMap { Bytes($0.key).fields(",").map(\.trimmed.string) }.sorted()
    + urlParts.map { "url.\($0)" } + urlParts.map { "urle.\($0)" }

  private static let urlParts = [
    "fragment", "host", "options", "password", "path", "port", "query", "scheme", "user", "zoneid",
  ]

  private var last: HopRecord? { record.hops.last }
  private var info: TransferInfo { last?.info ?? TransferInfo() }
  private var response: ResponseHead? { record.hops.last { $0.response != nil }?.response }
  private var total: Seconds { since(last?.timestamps.ended) }
  var headers: [Header] { response?.headers ?? [] }

  var json: JSON {
    .object(
      Self.names.compactMap { name in value(of: name).map { (name, $0.json) } }
        + [("curl_version", .string(Libcurl.version)), ("ipcurl_version", .string(version))])
  }

  /// In curl's layout: one header to a line.
  var headerJSON: Bytes {
    let all = headers
    let groups = Dictionary(grouping: all, by: \.name.lowercased)
    let lines = all.map(\.name.lowercased).uniqued.map { name in
      JSON.string(name.string).text + ":"
        + JSON.array(groups[name, default: []].map { .string($0.value.string) }).text
    }
    return "{\(lines.joined(separator: ",\n"))\n}"
  }

  func value(of name: String) -> Value? {
    switch name {
    case "certs": .text(info.certificateInfo.joined().map(Self.certificateLine).joined(by: ""))
    case "conn_id": .number(last?.connectionNumber ?? -1)
    case "content_type": .text(headers.values("Content-Type").last)
    case "dns_addresses":
      .text(last.map { $0.addresses.map { Bytes($0.description) }.joined(by: ",") })
    case "dns_resolver": .text(last?.candidate?.resolver.map { Bytes($0) })
    case "dns_source": .text(last?.candidate.map { Bytes($0.source.rawValue) })
    case "dns_ttl": .number(last?.candidate?.timeToLive)
    case "errormsg": .text(record.failure.map { Bytes($0.message) })
    case "exitcode": .number(Int(record.failure?.code.rawValue ?? 0))
    case "filename_effective": .text(fileName)
    case "ftp_entry_path": .text(nil)
    case "http_cache": .text(last?.cacheUse.map { Bytes($0.rawValue) })
    case "http_code", "response_code": .status(response?.status ?? 0)
    case "http_connect": .status(info.connectStatus)
    case "http_version": .text(Bytes(info.httpVersion))
    case "local_ip": .text(info.localAddress)
    case "local_port": .number(info.localPort)
    case "method": .text(last?.method)
    case "num_certs": .number(info.certificateInfo.count)
    case "num_connects": .number(sum(\.connections))
    case "num_headers": .number(headers.count)
    case "num_redirects": .number(max(0, record.hops.count - 1) + sum(\.extraRounds))
    case "num_retries": .number(retries)
    case "proxy_ssl_verify_result": .number(info.proxyVerifyResult)
    case "proxy_used": .number(info.usedProxy ? 1 : 0)
    case "redirect_url": .text(last?.redirectTarget?.text)
    case "referer": .text(last?.referer)
    case "remote_ip": .text(info.remoteAddress)
    case "remote_port": .number(info.remotePort)
    case "scheme": .text(last.map { Bytes($0.url.scheme) })
    case "size_delivered": .number(delivered)
    case "size_download": .number(info.downloaded)
    case "size_header": .number(sum(\.headerSize))
    case "size_request": .number(sum(\.requestSize))
    case "size_upload": .number(info.uploaded)
    case "speed_download": .number(Int(Double(info.downloaded) / max(total, 1e-6)))
    case "speed_upload": .number(Int(Double(info.uploaded) / max(total, 1e-6)))
    case "ssl_verify_result": .number(info.verifyResult)
    case "time_appconnect":
      .time(summed { $0.url.isHTTPS && $0.info.connections > 0 ? $0.timestamps.ready : nil })
    case "time_connect":
      .time(
        summed {
          $0.info.connections > 0
            ? $0.timestamps.connected : $0.timestamps.ready == nil ? nil : Self.endOfLookup(in: $0)
        })
    case "time_namelookup": .time(summed(Self.endOfLookup))
    case "time_posttransfer": .time(summed { $0.timestamps.sent ?? $0.timestamps.ready })
    case "time_queue": .time(summed { $0.timestamps.admitted })
    case "time_pretransfer": .time(summed { $0.timestamps.ready })
    case "time_redirect": .time(since(last?.timestamps.started))
    case "time_starttransfer": .time(since(last?.timestamps.firstByte))
    case "time_total": .time(total)
    case "tls_earlydata": .number(0)
    case "url": .text(target.url.text)
    case "url_effective": .text(last.map { effective($0.url) } ?? target.url.text)
    case "urlnum": .number(target.number)
    case "xfer_id": .number(serial)
    default: urlPart(Bytes(name))
    }
  }

  private func effective(_ url: URL) -> Bytes {
    let text = url.international ?? url.normalized(keepingDots: keepsDotSegments)
    // libcurl's parser drops the mark of an empty query.
    guard url.text.upTo("#").hasSuffix("?"), !text.upTo("#").includes("?") else { return text }
    return text.cut(at: "#").map { "\($0.before)?#\($0.after)" } ?? text + "?"
  }

  /// `url.host` and the like; `urle.` is the last URL's.
  private func urlPart(_ name: Bytes) -> Value? {
    guard let (which, part) = name.cut(at: "."), which == "url" || which == "urle" else {
      return nil
    }
    let url = (which == "url" ? record.hops.first : last)?.url
    return switch part {
    case "scheme": .text(url.map { Bytes($0.scheme) })
    case "user": .text(url?.user)
    case "password": .text(url?.password)
    case "options": .text(nil)
    case "host": .text(url?.host)
    case "port": .text(url.map { "\($0.port)" })
    case "path": .text(url?.path)
    case "query": .text(url?.query)
    case "fragment": .text(url?.fragment)
    case "zoneid": .text(url?.zone)
    default: nil
    }
  }

  private func sum(_ figure: (TransferInfo) -> Int) -> Int {
    record.hops.reduce(0) { $0 + figure($1.info) }
  }

  private func since(_ moment: Seconds?) -> Seconds {
    guard let moment, let start = record.hops.first?.timestamps.started else { return 0 }
    return moment - start
  }

  /// As in curl, each hop adds the time from its own start.
  private func summed(_ moment: (HopRecord) -> Seconds?) -> Seconds {
    record.hops.reduce(0) { $0 + (moment($1) ?? $1.timestamps.started) - $1.timestamps.started }
  }

  /// As in curl, a hop that reused a connection spent no time on it, unless a resolver was asked.
  private static func endOfLookup(in hop: HopRecord) -> Seconds? {
    let isReused = hop.info.connections == 0 && hop.timestamps.ready != nil
    return isReused && hop.lookups.isEmpty ? nil : hop.timestamps.resolved ?? hop.timestamps.ended
  }

  private static func certificateLine(_ field: Bytes) -> Bytes {
    let line = field.removingPrefix("Cert:") ?? field
    return line.hasSuffix("\n") ? line : line + "\n"
  }
}
