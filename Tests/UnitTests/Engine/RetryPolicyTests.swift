import Base
import Curl
import Testing

@testable import IPDirect

struct RetryPolicyTests {
  private var policy = RetryPolicy()

  init() { policy.limit = 100 }

  private func record(_ status: Int? = nil, _ code: Failure.Code? = nil, retryAfter: Bytes? = nil)
    throws -> TransferRecord
  {
    let url = try URL("https://a.example/")
    var record = TransferRecord(url: url, failure: code.map { Failure($0, "failed") })
    var hop = HopRecord(url: url, method: "GET", timestamps: Timestamps(started: 0))
    let headers = retryAfter.map { [Header(name: "retry-after", value: $0)] } ?? []
    hop.response = status.map { ResponseHead(status: $0, headers: headers) }
    record.hops = [hop]
    return record
  }

  @Test(
    arguments: [
      (200, nil, false, false), (404, nil, false, false), (429, nil, true, true),
      (503, .httpError, true, true), (404, .httpError, false, true), (nil, .timedOut, true, true),
      (nil, .badCertificate, false, true), (503, .interrupted, false, false),
    ] as [(Int?, Failure.Code?, Bool, Bool)])
  func retriesWhatMayPass(status: Int?, code: Failure.Code?, usually: Bool, underAll: Bool) throws {
    var policy = policy
    #expect(
      try (policy.delay(after: record(status, code), retries: 0, elapsed: 0) != nil) == usually)
    policy.includesAllErrors = true
    #expect(
      try (policy.delay(after: record(status, code), retries: 0, elapsed: 0) != nil) == underAll)
  }

  @Test func waitDoublesUpToTenMinutesUntilTheLimit() throws {
    let busy = try record(503)
    let waits = [0, 1, 9, 10, 99, 100].map { policy.delay(after: busy, retries: $0, elapsed: 0) }
    #expect(waits == [1, 2, 512, 600, 600, nil])
  }

  @Test(arguments: [
    ("7", 7), ("0", 1), ("-5", 1), ("soon", 1), ("9223372036854775807", 21600),
    ("Thu, 01 Jan 2015 00:00:00 GMT", 1), ("Fri, 01 Jan 2100 00:00:00 GMT", 21600),
  ])
  func serverMaySetTheWaitWithinReason(header: Bytes, wait: Seconds) throws {
    #expect(
      try policy.delay(after: record(429, retryAfter: header), retries: 0, elapsed: 0) == wait)
  }

  @Test func noRetryStartsPastTheTimeLimit() throws {
    var policy = policy
    policy.maxTime = 10
    #expect(try policy.delay(after: record(503), retries: 0, elapsed: 10) == nil)
    #expect(try policy.delay(after: record(503, retryAfter: "6"), retries: 0, elapsed: 5) == nil)
  }
}
