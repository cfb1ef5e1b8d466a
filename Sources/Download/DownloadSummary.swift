import Base
import Curl
import IPDirect

/// Makes one record for the whole file out of those of a download's transfers, for `-w`, the checks and
/// the reports.
struct DownloadSummary {
  let url: URL
  let started: Seconds
  /// The transfer whose response describes the file.
  private var describer: Int?
  private var description: TransferRecord?
  private var latest: TransferRecord?
  private var connections = 0

  init(url: URL, started: Seconds) {
    self.url = url
    self.started = started
  }

  mutating func describe(by number: Int) { describer = number }

  mutating func add(_ record: TransferRecord, of number: Int) {
    if number == describer { description = record }
    latest = record
    connections += record.hops.reduce(0) { $0 + $1.info.connections }
  }

  func record(failure: Failure?, held: Int, size: Int?, sources: [SourceRecord]) -> TransferRecord {
    var record =
      (failure?.code == .httpError ? latest : description) ?? latest ?? TransferRecord(url: url)
    record.failure = failure
    record.sources = sources
    guard let last = record.hops.indices.last else { return record }
    record.hops[0].timestamps.started = started
    record.hops[last].timestamps.ended = Clock.now
    let ofRedirects = record.hops.dropLast().reduce(0) { $0 + $1.info.connections }
    record.hops[last].info.connections = connections - ofRedirects
    guard description != nil else { return record }
    record.hops[last].info.downloaded = held
    record.hops[last].info.announcedSize = size
    if let head = record.hops[last].response, head.status == 206 {
      let headers = head.headers.filter { header in
        !["content-range", "content-length"].contains(header.name.lowercased)
      }
      let length = size.map { [Header(name: "Content-Length", value: "\($0)")] } ?? []
      record.hops[last].response = ResponseHead(status: 200, headers: headers + length)
    }
    return record
  }
}
