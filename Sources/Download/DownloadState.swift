import Base
import IPDirect

/// Decides which address is asked for which bytes of one file, and when to give up. It is a value, and is
/// told the time.
///
/// A connection is named by a number that counts from zero. One that has been asked for part of another's
/// range gets it only once its response has been accepted, so a server that refuses ranges costs nothing.
/// No byte is written twice.
struct DownloadState {
  enum Place: Equatable {
    /// Redirects are followed, and the addresses are raced with these last.
    case typedURL(avoiding: [IPAddress])
    /// The same for the URL that the redirects have led to.
    case finalURL(avoiding: [IPAddress])
    /// The final URL at one address. `nil` is a proxy's choice.
    case address(IPAddress?)
  }

  /// A response with the file, or with a part that `Resumption` would join.
  struct Response {
    var version: BodyVersion
    /// False if the server has said that it has no ranges, or if the body is decoded.
    var takesRanges = true
    /// Of the whole file.
    var size: Int?
    /// The offset at which its body ends.
    var end: Int?
    var wasRedirected = false
    var mediaType: Bytes?
  }

  enum Ending {
    case clean
    /// Another try may go better.
    case broken(Failure, retryAfter: Seconds? = nil)
    /// The same request would fail again.
    case refused(Failure)
    /// The response is of another version or another range.
    case unjoinable(Failure)
    /// The body was longer than its range, so none of it can be trusted.
    case overran(Failure)
  }

  enum Event {
    /// An earlier run has left these bytes.
    case found(PartRecord)
    /// A request that was not for one address has connected. `peers` are the addresses of its host.
    case reached(Int, IPAddress?, peers: [IPAddress?])
    case responded(Int, Response)
    case received(Int, count: Int)
    case ended(Int, Ending)
    /// It comes at the start, and then often. `isHeldBack` while the output or the rate limit takes no bytes.
    case timerFired(isHeldBack: Bool)
    /// The file was whole, and had the wrong digest.
    case digestFailed
  }

  enum Action: Equatable {
    /// `nil` asks for the whole file. A range that ends at `Int.max` is open.
    case ask(Int, Place, Range<Int>?)
    case drop(Int)
    /// The final URL of this connection is the one to ask from now on.
    case adoptURL(Int)
    case discardBytes
    /// The download goes on in spite of this.
    case warn(Failure, at: IPAddress?, wait: Seconds)
    case finish
    case fail(Failure)
  }

  var rules: DownloadRules
  private(set) var held = ByteRanges()
  /// That of the held bytes.
  private(set) var version: BodyVersion?
  private(set) var size: Int?
  var connections: [DownloadConnection] = []
  var sources = DownloadSources()
  var tries = DownloadTries()
  private(set) var isOver = false

  /// The addresses of the final URL. Empty while that is not known, or has stopped working.
  var addresses: [IPAddress?] = []
  var wasRedirected = false
  /// The typed URL is to be followed again, beside the connections that are still running.
  var needsNewLink = false
  /// The held bytes are given up as soon as a response with the whole file has come.
  var startsAgain = false
  var hasSplit = false
  /// How often a working connection has been given up for its speed.
  var moves = 0
  /// Whether a response of this run has been accepted.
  private(set) var hasResponse = false
  private var takesRanges = true
  private var mediaType: Bytes?
  private var lastNumber = -1

  /// Where the version of the held bytes came from, if that was in this run.
  private var origin: [IPAddress?] = []
  private var hasJoined = false
  /// The first address that had another version.
  var dissenter: [IPAddress?] = []
  /// After a wrong digest, the addresses from which the whole file is still to be tried.
  private var untriedVersions: [IPAddress?]?

  init(_ rules: DownloadRules) { self.rules = rules }

  /// Whether more bytes could be joined to the held ones.
  var canJoin: Bool {
    !startsAgain && takesRanges && version?.allowsJoining(hasDigest: rules.joinsBySize) == true
  }

  /// What a later run could go on from.
  var record: PartRecord? {
    guard canJoin, held.count > 0, let version else { return nil }
    return PartRecord(version: version, bytes: held)
  }

  /// Whether `digestFailed` would lead to another try.
  var hasOtherVersion: Bool { !versionsToTry.isEmpty }

  func connection(_ number: Int) -> DownloadConnection? {
    connections.first { $0.number == number }
  }

  mutating func handle(_ event: Event, at now: LoopTime) -> [Action] {
    if case .digestFailed = event { return tryOtherVersion(at: now) }
    guard !isOver else { return [] }
    switch event {
    case .found(let record): keep(record)
    case .reached(let number, let address, let peers):
      guard let index = index(of: number) else { break }
      connections[index].reach(address, among: peers, at: now)
    case .responded(let number, let response):
      return index(of: number).map { accept(response, on: $0, at: now) } ?? []
    case .received(let number, let count):
      return index(of: number).map { receive(count, on: $0, at: now) } ?? []
    case .ended(let number, let ending):
      return index(of: number).map { end($0, ending, at: now) + plan(at: now) } ?? []
    case .timerFired(let isHeldBack):
      for index in connections.indices { connections[index].tick(at: now, isHeldBack: isHeldBack) }
      return dropStalled(at: now) + plan(at: now)
    case .digestFailed: break
    }
    return []
  }

  mutating func ask(_ place: Place, for range: Range<Int>?, at now: LoopTime) -> Action {
    lastNumber += 1
    connections.append(DownloadConnection(lastNumber, to: place, for: range, at: now))
    return .ask(lastNumber, place, range)
  }

  mutating func stop(with last: Action, at now: LoopTime) -> [Action] {
    isOver = true
    return dropAll(at: now) + [last]
  }

  mutating func dropAll(at now: LoopTime) -> [Action] {
    connections.indices.reversed().map { .drop(remove($0, at: now).number) }
  }

  mutating func remove(_ index: Int, at now: LoopTime) -> DownloadConnection {
    let connection = connections.remove(at: index)
    sources.add(connection, at: now)
    return connection
  }

  mutating func withdraw(_ range: Range<Int>) { held.remove(range) }

  /// For a body of unknown size that has ended in good order.
  mutating func learnSize(from connection: DownloadConnection) {
    if size == nil, connection.isAccepted { size = connection.position }
  }

  private func index(of number: Int) -> Int? { connections.firstIndex { $0.number == number } }

  // MARK: Responses

  private mutating func keep(_ record: PartRecord) {
    held = record.bytes
    version = record.version
    size = record.version.size
    // Only a response shows that the file is still the same, so there is always a byte left to ask for.
    if let size, size > 0 { held.remove(size - 1..<size) }
  }

  private mutating func accept(_ response: Response, on index: Int, at now: LoopTime) -> [Action] {
    let connection = connections[index]
    var actions: [Action] = []
    if connection.asked != nil || keepsStoredBytes(under: response) {
      join(response, from: connection.address)
    } else if isOtherPage(response) {
      let ending = Ending.refused(.otherPage)
      return [.drop(connection.number)] + end(index, ending, at: now) + plan(at: now)
    } else {
      if version != nil { actions.append(.discardBytes) }
      begin(response, from: connection.address)
    }
    hasResponse = true
    if connection.asked == nil || mediaType == nil { mediaType = response.mediaType }
    if !connection.isPinned {
      if case .typedURL = connection.place { sources.forgetRefusals() }
      addresses = connection.peers
      wasRedirected = response.wasRedirected
      actions.append(.adoptURL(connection.number))
    }
    connections[index].accept(endingAt: response.end, at: now)
    sources[connection.address].noteResponse()
    return actions + assignRange(to: index, at: now)
  }

  /// For a response with a whole body. After a wrong digest, the digest decides.
  private func isOtherPage(_ response: Response) -> Bool {
    guard let version, untriedVersions == nil else { return false }
    let hasOtherType = hasResponse && response.mediaType != mediaType && response.size != size
    return hasOtherType || response.version.isErrorPage(inPlaceOf: version)
  }

  /// Under `-J` the part file is found only when the first response has named it.
  private func keepsStoredBytes(under response: Response) -> Bool {
    !hasResponse && canJoin && response.takesRanges
      && version?.joins(response.version, hasDigest: rules.joinsBySize) == true
  }

  private mutating func join(_ response: Response, from address: IPAddress?) {
    hasJoined = true
    size = size ?? response.size
    version?.size = size
    guard version?.hasValidator(of: response.version) == false else { return }
    version = version?.mixed
    if dissenter.isEmpty { dissenter = [address] }
  }

  private mutating func begin(_ response: Response, from address: IPAddress?) {
    held = ByteRanges()
    version = response.version
    size = response.size
    takesRanges = response.takesRanges
    origin = [address]
    dissenter = []
    hasJoined = false
    hasSplit = false
    startsAgain = false
    sources.forgetVersions()
  }

  /// Gives it the first bytes of its response that are missing, and takes those from any other.
  private mutating func assignRange(to index: Int, at now: LoopTime) -> [Action] {
    let connection = connections[index]
    let offered = connection.range.clamped(to: 0..<min(connection.responseEnd, size ?? .max))
    let gap = held.gaps(in: offered).first ?? offered.lowerBound..<offered.lowerBound
    // To read up to a gap that is far ahead would cost more than another request.
    let isUseful = gap.lowerBound - offered.lowerBound <= offered.count / 16
    let range = isUseful ? gap : offered.lowerBound..<offered.lowerBound
    connections[index].range = range
    for other in connections.indices where other != index && connections[other].isAccepted {
      connections[other].yield(range)
    }
    return dropFinished(at: now)
  }

  private mutating func receive(_ count: Int, on index: Int, at now: LoopTime) -> [Action] {
    held.insert(connections[index].receive(count, at: now))
    return connections[index].isSpent ? dropFinished(at: now) : []
  }

  private mutating func dropFinished(at now: LoopTime) -> [Action] {
    let spent = connections.indices.reversed().filter { connections[$0].isSpent }
    return spent.map { .drop(remove($0, at: now).number) } + plan(at: now)
  }

  // MARK: A wrong digest

  /// The digest may be that of a version which only one of the addresses has.
  private var versionsToTry: [IPAddress?] {
    if let untriedVersions { return untriedVersions }
    let mayBeMixed = hasJoined && version?.allowsJoining(hasDigest: false) != true
    return mayBeMixed ? (origin + dissenter).uniqued : dissenter.filter { !origin.contains($0) }
  }

  private mutating func tryOtherVersion(at now: LoopTime) -> [Action] {
    guard isOver, case let candidates = versionsToTry, let next = candidates.first else {
      return []
    }
    untriedVersions = Array(candidates.dropFirst())
    rules.joinsBySize = false
    isOver = false
    startsAgain = true
    held = ByteRanges()
    tries.forgetGains()
    let others = addresses.filter { $0 != next }.compactMap { $0 }
    return [.discardBytes, ask(.typedURL(avoiding: others), for: nil, at: now)]
  }
}

extension Failure {
  /// For a 200 that is more likely a hotspot's page than a new version of the file.
  static var otherPage: Failure {
    Failure(.cannotResume, "The server sent some other page in place of the file")
  }
}
