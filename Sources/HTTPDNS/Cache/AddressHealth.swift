import Base

/// Which addresses of a server failed lately, so that they are tried last.
package final class AddressHealth {
  private struct Record {
    var failed: [IPAddress]
    /// The address that last connected. It goes first, so that its connection is reused.
    var winner: IPAddress?
  }

  private static let lifetime: Seconds = 600
  private static let serverLimit = 1024

  private let directory: CacheDirectory?
  private let scope: Bytes
  private var records: [Bytes: Record] = [:]

  package init(directory: CacheDirectory?, scope: Bytes) {
    self.directory = directory
    self.scope = scope
  }

  /// Families alternate, so that a broken family delays the race only once. `server` is
  /// `host:port`.
  package func order(_ addresses: [IPAddress], of server: Bytes) -> [IPAddress] {
    guard addresses.count > 1 else { return addresses }
    let record = record(on: server)
    let healthy = addresses.filter { !record.failed.contains($0) && $0 != record.winner }
    let leading = healthy.filter { $0.family == healthy.first?.family }
    let trailing = healthy.filter { $0.family != healthy.first?.family }
    let alternating = (0..<max(leading.count, trailing.count)).flatMap {
      leading.dropFirst($0).prefix(1) + trailing.dropFirst($0).prefix(1)
    }
    return addresses.filter { $0 == record.winner } + alternating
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
    records[server] = Record(failed: after, winner: winner)
    if after != before.failed { directory?.write(key(server), JSON(after)) }
  }

  private func record(on server: Bytes) -> Record {
    if let record = records[server] { return record }
    if records.count >= Self.serverLimit { records = [:] }
    let entry = directory?.read(key(server))
    let record = Record(
      failed: entry.flatMap { $0.age < Self.lifetime ? $0.value.addresses : nil } ?? [])
    records[server] = record
    return record
  }

  private func key(_ server: Bytes) -> Bytes { "addresses\n\(scope)\n\(server)" }
}
