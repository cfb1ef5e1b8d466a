import Base
import IPDirect
import Testing

@testable import Download

/// Runs `DownloadState` against simulated addresses with seeded faults.
struct DownloadStateRandomTests {
  private enum Fault: CaseIterable {
    case none, breaking, stalling, down, ignoringRange, oneConnection, shortRanges
  }

  private struct Server {
    let address: IPAddress?
    let tag: Bytes
    let bytesPerStep: Int
    let fault: Fault
  }

  private struct World {
    static let step: Seconds = 0.25

    var generator: SeededGenerator
    let size: Int
    var servers: [Server] = []
    var state: DownloadState
    var now: Seconds = 0
    var waiting: [(number: Int, place: DownloadState.Place, range: Range<Int>?)] = []
    var running: [(number: Int, server: Server, rest: Range<Int>)] = []
    /// What has been written, and of which versions.
    var written = ByteRanges()
    var tags: Set<Bytes> = []
    var fetched = 0
    var result: DownloadState.Action?

    init(seed: UInt64, faults: [Fault], tags: [Bytes]) {
      var generator = SeededGenerator(seed: seed)
      size = .random(in: 1...(20 << 20), using: &generator)
      var rules = DownloadRules()
      rules.connections = .random(in: 1...8, using: &generator)
      rules.canTakeBytesBack = rules.connections > 1 || .random(using: &generator)
      state = DownloadState(rules)
      servers = (1...Int.random(in: 1...4, using: &generator)).map {
        Server(
          address: IPAddress(Bytes("192.0.2.\($0)")),
          tag: tags.randomElement(using: &generator) ?? "",
          bytesPerStep: 1 << Int.random(in: 17...21, using: &generator),
          fault: faults.randomElement(using: &generator) ?? .none)
      }
      self.generator = generator
    }

    mutating func run() {
      while result == nil, now < 3600 {
        send(.timerFired(isHeldBack: false))
        for request in waiting where Bool.random(using: &generator) { answer(request.number) }
        now += Self.step
        for number in running.map(\.number) { deliver(on: number) }
      }
    }

    private mutating func send(_ event: DownloadState.Event) {
      for action in state.handle(event, at: LoopTime(running: now, listening: now)) {
        #expect(result == nil)
        switch action {
        case .ask(let number, let place, let range): waiting.append((number, place, range))
        case .drop(let number): close(number)
        case .discardBytes:
          #expect(state.rules.canTakeBytesBack || written.count == 0)
          (written, tags) = (ByteRanges(), [])
        case .finish, .fail: result = action
        case .adoptURL, .warn: break
        }
      }
      #expect(waiting.count + running.count <= state.rules.connections)
      #expect(state.record?.bytes ?? written == written)
    }

    private mutating func close(_ number: Int) {
      waiting.removeAll { $0.number == number }
      running.removeAll { $0.number == number }
    }

    private mutating func end(_ number: Int, _ ending: DownloadState.Ending) {
      close(number)
      send(.ended(number, ending))
    }

    private func server(at place: DownloadState.Place) -> Server? {
      switch place {
      case .address(let address): servers.first { $0.address == address }
      case .typedURL(let avoided), .finalURL(let avoided):
        servers.first { !avoided.map(Optional.init).contains($0.address) }
          ?? servers.first { $0.address == avoided.first }
      }
    }

    private mutating func answer(_ number: Int) {
      guard let (_, place, range) = waiting.first(where: { $0.number == number }),
        let server = server(at: place)
      else { return }
      if place != .address(server.address) {
        send(.reached(number, server.address, peers: servers.map(\.address)))
      }
      let isBusy = running.contains { $0.server.address == server.address }
      guard server.fault != .down, server.fault != .oneConnection || !isBusy else {
        return end(number, .broken(.errorStatus(503)))
      }
      var version = BodyVersion()
      (version.tag, version.size) = (server.tag, size)
      guard range == nil || (server.fault != .ignoringRange && state.version == version) else {
        return end(number, .unjoinable(Failure(.cannotResume, "other")))
      }
      let rest = range?.prefix(server.fault == .shortRanges ? 300_000 : size) ?? 0..<size
      close(number)
      running.append((number, server, rest))
      send(
        .responded(
          number, DownloadState.Response(version: version, size: size, end: rest.upperBound)))
    }

    private mutating func deliver(on number: Int) {
      guard let index = running.firstIndex(where: { $0.number == number }),
        let connection = state.connection(number)
      else { return }
      let (_, server, rest) = running[index]
      if server.fault == .stalling, connection.gained > 500_000 { return }
      if server.fault == .breaking, Int.random(in: 0..<6, using: &generator) == 0 {
        return end(number, .broken(Failure(.partialFile, "cut")))
      }
      let count = min(rest.count, server.bytesPerStep)
      let wanted = connection.wanted(ofNext: count)
      #expect(connection.position == rest.lowerBound)
      #expect(wanted.isEmpty || written.gaps(in: wanted) == [wanted], "a byte is written twice")
      #expect(
        state.rules.canTakeBytesBack || wanted.lowerBound == written.count,
        "a stream is out of order")
      written.insert(wanted)
      if !wanted.isEmpty { tags.insert(server.tag) }
      // One that is dropped loses what is on its way, with a round trip of a tenth of a step.
      fetched += min(
        count, max(0, connection.range.upperBound - rest.lowerBound) + server.bytesPerStep / 10)
      running[index].rest = rest.dropFirst(count)
      send(.received(number, count: count))
      if count == rest.count { end(number, .clean) }
    }
  }

  @Test func endsWithOneWholeVersionOrAFailure() {
    var finished = 0
    for seed in 0..<200 as Range<UInt64> {
      var world = World(seed: seed, faults: Fault.allCases, tags: ["1", "1", "2"])
      world.run()
      #expect(world.result != nil && world.tags.count <= 1, "seed \(seed)")
      guard world.result == .finish else {
        let hasSoundServer = world.servers.contains { $0.fault == .none }
        #expect(!hasSoundServer || !world.state.rules.canTakeBytesBack, "seed \(seed)")
        continue
      }
      #expect(world.written.ranges == [0..<world.size], "seed \(seed)")
      finished += 1
    }
    #expect(finished > 150)
  }

  @Test func soundAddressesWasteLittle() {
    for seed in 0..<100 as Range<UInt64> {
      var world = World(seed: seed, faults: [.none], tags: ["1"])
      world.run()
      #expect(
        world.result == .finish && world.fetched <= world.size * 5 / 4,
        "seed \(seed): \(world.fetched) for \(world.size)")
    }
  }
}
