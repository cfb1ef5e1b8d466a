import Base

/// All the rounds of a `--watch` on one URL, in a size that does not grow with their number.
struct WatchSummary {
  /// The rounds in which one address was used.
  struct Row {
    /// `nil` for the rounds without an address, and for the addresses past the limit.
    let address: IPAddress?
    fileprivate(set) var rounds = 0
    fileprivate(set) var failures = 0
    fileprivate(set) var times = Histogram()
    fileprivate(set) var lastError: String?
    /// In order of time. Each covers `WatchSummary.roundsPerSpan` rounds.
    fileprivate(set) var spans = [TimeSpan](repeating: TimeSpan(), count: WatchSummary.spanLimit)
  }

  /// Some rounds that follow each other.
  struct TimeSpan {
    fileprivate(set) var successes = 0
    fileprivate(set) var failures = 0
    fileprivate var totalTime: Seconds = 0

    var meanTime: Seconds? { successes > 0 ? totalTime / Seconds(successes) : nil }

    fileprivate static func + (left: TimeSpan, right: TimeSpan) -> TimeSpan {
      TimeSpan(
        successes: left.successes + right.successes, failures: left.failures + right.failures,
        totalTime: left.totalTime + right.totalTime)
    }
  }

  static let addressLimit = 64
  static let spanLimit = 24

  /// Both are those of the last round.
  private(set) var title = ""
  private(set) var notes: [String] = []
  private(set) var rounds = 0
  private(set) var failedRounds = 0
  /// The requests that passed with a 4xx status.
  private(set) var errorStatuses = 0
  private(set) var rows: [Row] = []
  private(set) var roundsPerSpan = 1
  /// There were more addresses than rows.
  private(set) var hasMergedAddresses = false

  mutating func add(_ round: Observation) {
    if rounds / roundsPerSpan == Self.spanLimit { halveResolution() }
    let span = rounds / roundsPerSpan
    title = round.title
    notes = round.notes
    rounds += 1
    if round.failure != nil { failedRounds += 1 }
    for entry in round.addresses {
      let index = row(for: entry.address)
      rows[index].rounds += 1
      guard let time = entry.time else {
        rows[index].failures += 1
        rows[index].spans[span].failures += 1
        rows[index].lastError = entry.error
        continue
      }
      if (400..<500).contains(entry.status ?? 0) { errorStatuses += 1 }
      rows[index].times.add(time)
      rows[index].spans[span].successes += 1
      rows[index].spans[span].totalTime += time
    }
  }

  private mutating func row(for address: IPAddress?) -> Int {
    if let index = rows.firstIndex(where: { $0.address == address }) { return index }
    guard address == nil || rows.count < Self.addressLimit else {
      hasMergedAddresses = true
      return row(for: nil)
    }
    rows.append(Row(address: address))
    return rows.count - 1
  }

  private mutating func halveResolution() {
    roundsPerSpan *= 2
    for index in rows.indices {
      let spans = rows[index].spans
      rows[index].spans = spans.indices.map {
        2 * $0 < spans.count ? spans[2 * $0] + spans[2 * $0 + 1] : TimeSpan()
      }
    }
  }
}

/// Times counted in buckets that are less than 1% wide, for their quantiles.
struct Histogram {
  /// A bucket holds the times that agree in their exponent and in 7 bits after it.
  private static let ignoredBits = UInt64(Double.significandBitCount - 7)

  private var buckets: [UInt64: (count: Int, sum: Seconds)] = [:]
  private var count = 0

  mutating func add(_ time: Seconds) {
    let key = time.magnitude.bitPattern >> Self.ignoredBits
    let bucket = buckets[key] ?? (0, 0)
    buckets[key] = (bucket.count + 1, bucket.sum + time)
    count += 1
  }

  /// Like `Distribution.quantile`, with each time taken as the mean of its bucket.
  func quantile(_ fraction: Double) -> Seconds? {
    guard count > 0 else { return nil }
    return Distribution.quantile(fraction, of: count) { rank in
      var passed = 0
      let bucket = buckets.sorted { $0.key < $1.key }.map(\.value).first {
        passed += $0.count
        return rank < passed
      }
      return bucket.map { $0.sum / Seconds($0.count) } ?? 0
    }
  }
}
