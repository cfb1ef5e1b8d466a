import Base

/// Which addresses of a server failed lately, so that they are tried last, and which a probe found
/// to be good, so that they are tried first.
package final class AddressHealth {
  private struct ServerHealth {
    var failed: [IPAddress]
    /// The address that last connected. It goes first, so that its connection is reused.
    var winner: IPAddress?
    /// A probe's good addresses, the fastest first. `nil` until they have been read.
    var ranking: [IPAddress]?
  }

  private static let lifetime: Seconds = 600
  private static let rankingLifetime: Seconds = 3600
  private static let serverLimit = 1024

  private let directory: CacheDirectory?
  private let scope: Bytes
  private var records: [Bytes: ServerHealth] = [:]

  package init(directory: CacheDirectory?, scope: Bytes) {
    self.directory = directory
    self.scope = scope
  }

  /// Families alternate, so that a broken family delays the race only once. `server` is
  /// `host:port`.
  package func order(_ addresses: [IPAddress], of server: Bytes) -> [IPAddress] {
    guard addresses.count > 1 else { return addresses }
    let record = record(on: server)
    let untried = addresses.filter { !record.failed.contains($0) && $0 != record.winner }
    let ranked = ranking(of: server).filter(untried.contains)
    let healthy = untried.filter { !ranked.contains($0) }
    let leading = healthy.filter { $0.family == healthy.first?.family }
    let trailing = healthy.filter { $0.family != healthy.first?.family }
    let alternating = (0..<max(leading.count, trailing.count)).flatMap {
      leading.dropFirst($0).prefix(1) + trailing.dropFirst($0).prefix(1)
    }
    return addresses.filter { $0 == record.winner } + ranked + alternating
      + record.failed.filter(addresses.contains)
  }

  /// Whether each of the addresses failed when it was last tried.
  package func failedLately(_ addresses: [IPAddress], of server: Bytes) -> Bool {
    addresses.allSatisfy(record(on: server).failed.contains)
  }

  package func record(failed: [IPAddress], winner: IPAddress?, of server: Bytes) {
    guard !failed.isEmpty || records[server] != nil else { return }
    let before = record(on: server)
    let kept = before.failed.filter { !failed.contains($0) }
    let after = Array((kept + failed).uniqued.filter { $0 != winner }.suffix(Answer.addressLimit))
    records[server] = ServerHealth(failed: after, winner: winner, ranking: before.ranking)
    if after != before.failed { directory?.write(key(server), JSON(after)) }
  }

  /// Keeps a probe's good addresses, the fastest first, for every port of the server's host.
  package func record(ranking good: [IPAddress], of server: Bytes) {
    let kept = Array(good.prefix(Answer.addressLimit))
    let failed = record(on: server).failed
    let stillFailed = failed.filter { !kept.contains($0) }
    records[server] = ServerHealth(failed: stillFailed, ranking: kept)
    if stillFailed != failed { directory?.write(key(server), JSON(stillFailed)) }
    directory?.write(rankingKey(server), JSON(kept))
  }

  private func ranking(of server: Bytes) -> [IPAddress] {
    if let known = records[server]?.ranking { return known }
    let entry = directory?.read(rankingKey(server))
    let ranking = entry.flatMap { $0.age < Self.rankingLifetime ? $0.value.addresses : nil } ?? []
    records[server]?.ranking = ranking
    return ranking
  }

  private func rankingKey(_ server: Bytes) -> Bytes {
    let host = server.cut(atLast: ":")?.before ?? server
    return "ranking\n\(scope)\n\(host.canonicalName)"
  }

  private func record(on server: Bytes) -> ServerHealth {
    if let record = records[server] { return record }
    if records.count >= Self.serverLimit { records = [:] }
    let entry = directory?.read(key(server))
    let record = ServerHealth(
      failed: entry.flatMap { $0.age < Self.lifetime ? $0.value.addresses : nil } ?? [])
    records[server] = record
    return record
  }

  private func key(_ server: Bytes) -> Bytes { "addresses\n\(scope)\n\(server)" }
}
