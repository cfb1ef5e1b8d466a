import Base
import IPDirect

/// How each address has done in one download. `nil` stands for a proxy's choice of address.
struct DownloadSources {
  struct Source {
    var address: IPAddress?
    /// The bytes that its connections had brought when they ended.
    var bytes = 0
    /// The time in which it had an accepted connection, and when the last one ended.
    var busy: (time: Seconds, until: Seconds) = (0, 0)
    /// That of its latest connection.
    var speed: Double?
    var failure: Failure?
    var failedAt = -Seconds.infinity
    /// Its latest requests that brought nothing.
    var fruitlessTries = 0
    /// It has refused a connection beyond these.
    var connectionLimit = Int.max
    var hasOtherVersion = false
    /// It has answered with an error that another try would not change, such as a 403.
    var hasRefused = false

    var isSetAside: Bool { hasOtherVersion || hasRefused }

    /// Nothing speaks against asking it at once.
    var isPromising: Bool { !isSetAside && fruitlessTries == 0 }

    /// One that is set aside comes after one that has failed once, and before one that keeps failing.
    fileprivate var trouble: Int { fruitlessTries + (isSetAside ? 2 : 0) }

    mutating func noteResponse() {
      connectionLimit = max(connectionLimit, 1)
      hasRefused = false
    }
  }

  private var all: [Source] = []

  subscript(address: IPAddress?) -> Source {
    get { all.first { $0.address == address } ?? Source(address: address) }
    set {
      guard let index = all.firstIndex(where: { $0.address == address }) else {
        return all.append(newValue)
      }
      all[index] = newValue
    }
  }

  /// Those that have failed, with the one that is least worth another try last.
  var troubled: [IPAddress] {
    all.filter { $0.failure != nil }.sorted {
      ($0.trouble, $0.failedAt) < ($1.trouble, $1.failedAt)
    }
    .compactMap(\.address)
  }

  var records: [SourceRecord] {
    all.map {
      SourceRecord(
        address: $0.address, bytes: $0.bytes,
        speed: $0.bytes > 0 ? Double($0.bytes) / max($0.busy.time, 0.001) : nil, failure: $0.failure
      )
    }
  }

  /// For a connection that has ended.
  mutating func add(_ connection: DownloadConnection, at now: LoopTime) {
    guard connection.hasAddress else { return }
    var source = self[connection.address]
    defer { self[connection.address] = source }
    guard let accepted = connection.accepted else { return }
    source.bytes += connection.gained
    source.speed =
      connection.gained > 0
      ? connection.speedSoFar(at: now) : connection.speed(at: now) ?? source.speed
    source.busy.time = max(
      source.busy.time + now.running - max(accepted, source.busy.until), now.running - accepted)
    source.busy.until = now.running
    if connection.gained > 0 { source.fruitlessTries = 0 }
  }

  /// For a new link, which those that refused the old one may take.
  mutating func forgetRefusals() {
    for index in all.indices { all[index].hasRefused = false }
  }

  /// For a download that has started again.
  mutating func forgetVersions() {
    for index in all.indices { all[index].hasOtherVersion = false }
  }
}
