import Base
import HTTPDNS
import TLS

extension FuzzTarget {
  static let cache = FuzzTarget(
    "cache",
    [
      (
        [signed(record("7"), key: "key")],
        { contents in
          let entry = try accepted(CacheDirectory.entry(in: contents, key: "key", at: moment))
          require(entry.age >= 0 && entry.age.isFinite, "a record has an age")
        }
      ),
      reader(of: answerKey, #"{"outcome":"addresses","addresses":["192.0.2.1"],"ttl":60}"#) {
        let question = Question(name: try Hostname("a.example"), families: [.v4])
        let cache = AnswerCache(directory: $0, scope: "")
        guard
          case .addresses(let found, _) = cache.find(
            question, from: [resolver], maxStale: 9)
        else {
          throw Refusal()
        }
        require((1...Resolution.maxTimeToLive).contains(found.timeToLive ?? 0), "it has time left")
      },
      reader(of: addressKey, #"["192.0.2.1"]"#) {
        let addresses = ["192.0.2.1", "192.0.2.2", "::1"].compactMap { IPAddress($0) }
        let order = AddressHealth(directory: $0, scope: "").order(addresses, of: "a:1")
        require(Set(order) == Set(addresses), "no address is lost or added")
        if order.last != addresses[0] { throw Refusal() }
      },
      reader(of: resolverKey, #"{"state":"silent","ms":12}"#) {
        _ = try accepted(
          ResolverHealth(directory: $0, scope: "").outageWait(for: [resolver], limit: 0.01))
      },
      reader(of: scheduleKey, #"[{"address":"192.0.2.1","port":443}]"#) {
        _ = try accepted(ScheduleCache(directory: $0).servers(of: resolver, lifetime: 60))
      },
    ])
}

private let resolver = Resolver.defaultChain[0]
private let moment = ClockReading(wall: 1001, uptime: 2)
private let answerKey: Bytes = "answer\na.example\n4\n\n\(resolver.identity)"
private let addressKey: Bytes = "addresses\n\na:1"
private let resolverKey: Bytes = "resolver\n\n\(resolver.identity)"
private let scheduleKey: Bytes = "schedule\n\(resolver.identity)"

private func record(_ value: Bytes) -> Bytes {
  #"{"stored":1000000,"uptime":1000,"value":\#(value)}"#
}

/// With the checksum that lets damage through to the code behind it.
private func signed(_ body: Bytes, key: Bytes) -> Bytes {
  "ipcurl-dns 1 \(SHA256.digest(key + body).taking(16).hex)\n\(body)"
}

/// The cache looks at a file before it opens it, so a real one must be there to stand in for.
private func reader(
  of key: Bytes, _ seed: Bytes, _ read: @escaping @Sendable (CacheDirectory) throws -> Void
) -> (seeds: [Bytes], read: FuzzTarget.Reader) {
  @Sendable func directory() throws -> CacheDirectory {
    try CacheDirectory("records", network: "") { moment }
  }
  if Environment()["FUZZ_TARGET"] == "cache" { try? directory().write(key, .null) }
  return (
    [record(seed)],
    { body in try StandInFiles.serving(signed(body, key: key)) { try read(directory()) } }
  )
}
