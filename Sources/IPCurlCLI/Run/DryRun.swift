import Base
import Curl
import HTTPDNS
import IPDirect

/// Says what a command line would do, with secrets masked. It contacts nothing and writes no file.
struct DryRun {
  private static let requestLimit = 1000

  let client: Client

  func describe(_ batches: [Batch]) throws(Failure) -> String {
    var lines: [String] = []
    var shown: DNSOptions?
    var count = 0
    for batch in batches {
      guard batch.operation.diagnostics.mode != .summarize else {
        lines += batch.operation.urls.map { "summarize \($0)" }
        continue
      }
      if shown != batch.options.dns { lines += Self.describe(batch.options.dns) }
      shown = batch.options.dns

      while count < Self.requestLimit, let target = try batch.targets.next() {
        lines +=
          batch.operation.diagnostics.mode == .lookup
          ? ["", "look up \(target.url.text)"] : try describe(target, of: batch)
        count += 1
      }
    }
    let total = batches.filter { $0.operation.diagnostics.mode != .summarize }.reduce(0) {
      $0 + Double($1.targets.count ?? 0)
    }
    if total > Double(count) { lines += ["", "... and \((total - Double(count)).fixed(0)) more"] }
    return lines.map { $0.maskingSecrets.printable + "\n" }.joined()
  }

  static func describe(_ dns: DNSOptions) -> [String] {
    let chain = dns.resolvers.enumerated().map { index, resolver in
      var line = "  \(index + 1). \(resolver.maskedSpec)"
      if case .network(let provider) = resolver.kind, case let endpoint = provider.endpoint {
        line += "  \(endpoint.scheme.rawValue)://\(endpoint.host):\(endpoint.port)"
        if !endpoint.servers.isEmpty { line += " at \(endpoint.servers.map(\.address).listed)" }
      }
      return line
    }
    return [dns.isDefaultChain ? "Resolvers (the default chain):" : "Resolvers:"] + chain + [
      "Without an address: " + (dns.fallsBack ? "fall back to system DNS" : "fail"),
      "DNS cache: \(dns.cacheDirectory ?? "off")",
    ]
  }

  private func describe(_ target: Target, of batch: Batch) throws(Failure) -> [String] {
    let request = try batch.request(for: target)
    let (hop, route) = try client.firstHop(of: request)
    let source =
      switch route {
      case .known(_, .proxy): hop.proxy == nil ? "none, through a Unix socket" : "left to the proxy"
      case .known(let addresses, let source): "\(addresses.listed) (\(source.rawValue))"
      case .pinnedNames(let names, let addresses):
        (addresses.map(\.description) + names.map { "those of \($0.name)" }).joined(separator: ", ")
          + " (pinned)"
      case .system:
        "from system DNS" + (route.reasonResolversAreSkipped.map { ": \($0)" } ?? "")
      case .httpdns(_, let domains) where !domains.isEmpty:
        "from system DNS under \(domains.map(\.description).joined(separator: ", "))"
          + ", or else from the cache or the resolvers"
      case .httpdns: "from the cache or the resolvers"
      }
    var lines = ["address: \(source)"] + (hop.proxy.map { ["proxy: \($0)"] } ?? [])
    if batch.probesHTTPSFirst(target) {
      lines.append("tried first: \(try request.url.with(scheme: "https"))")
    }
    lines += request.options.headers.map { line in
      "header: " + (line.headerName.namesSecret ? "\(line.upTo(":")): ***" : line.string)
    }
    let credentials = request.options.credentials
    if request.url.hasCredentials || credentials.hasLogin {
      lines.append("credentials: ***")
    }
    if credentials.cookies != nil { lines.append("cookies: ***") }
    if let body = target.upload.map({ "the file \($0)" }) ?? batch.body.summary {
      lines.append("body: \(body)")
    }
    if let path = OutputFile(for: target, url: request.url, settings: batch.operation.output).path {
      lines.append("output: \(path)")
    }
    return ["", "\(request.method) \(request.url)"] + lines.map { "  " + $0 }
  }
}
