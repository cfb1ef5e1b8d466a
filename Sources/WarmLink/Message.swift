import Base

/// One command line for a worker. The caller's `ProcessContext` is passed along with it.
package struct Call: Equatable {
  /// The caller's `PoolIdentity`.
  package var identity: Bytes
  /// The name that it was called by.
  package var programName: Bytes
  package var arguments: [Bytes]
  package var environment: [Bytes]
  package var creationMask: Int
  /// How long the worker is to wait for the next call.
  package var idleMilliseconds: Int
}

/// What the front end and a worker say to each other.
///
/// The front end sends `call` or `stop`. To a call the worker replies `declined`, or `accepted` and later
/// `ended`. Nothing of a call has happened before it is accepted. Both come from one build, since the
/// program's file is part of the `PoolIdentity`.
///
/// On the wire a message is its length, and then fields that each begin with theirs. A length is four
/// bytes, the highest first. The first field is the message's name, a number is in decimal digits, and
/// a list is its count and then its items.
package enum Message: Equatable {
  case call(Call)
  case stop
  case declined
  /// With the positions of the arguments that hold a secret.
  case accepted(worker: Int32, secretPositions: [Int])
  case ended(exitCode: Int32)

  private static let version = 1
  package static let lengthSize = 4
  /// More than the kernel allows for a command line and its environment.
  package static let sizeLimit = 8 << 20

  package var encoded: Bytes {
    var body = Bytes()
    for field in fields { body.append(field: field) }
    var message = Bytes()
    message.append(field: body)
    return message
  }

  /// Takes a message without its length. `nil` if it is not one.
  package init?(body: Bytes) {
    var reader = FieldReader(body)
    switch reader.field() {
    case "call" where reader.number() == Self.version:
      self = .call(
        Call(
          identity: reader.field(), programName: reader.field(), arguments: reader.list(),
          environment: reader.list(), creationMask: reader.number(),
          idleMilliseconds: reader.number()))
    case "stop": self = .stop
    case "declined": self = .declined
    case "accepted":
      self = .accepted(worker: Int32(reader.number()), secretPositions: reader.numbers())
    case "ended": self = .ended(exitCode: Int32(reader.number()))
    default: return nil
    }
    guard reader.isAtValidEnd else { return nil }
  }

  private var fields: [Bytes] {
    func list(_ items: [Bytes]) -> [Bytes] { ["\(items.count)"] + items }
    switch self {
    case .call(let call):
      return ["call", "\(Self.version)", call.identity, call.programName] + list(call.arguments)
        + list(call.environment)
        + ["\(call.creationMask)", "\(call.idleMilliseconds)"]
    case .stop: return ["stop"]
    case .declined: return ["declined"]
    case .accepted(let worker, let positions):
      return ["accepted", "\(Int(worker))"] + list(positions.map { "\($0)" })
    case .ended(let code): return ["ended", "\(Int(code))"]
    }
  }
}

/// Reads fields one after another. After a fault it gives empty ones.
private struct FieldReader {
  private var rest: ArraySlice<UInt8>
  private var hasFailed = false

  init(_ body: Bytes) { rest = body.array[...] }

  var isAtValidEnd: Bool { rest.isEmpty && !hasFailed }

  mutating func field() -> Bytes {
    let length = Bytes(rest.prefix(Message.lengthSize)).asLength
    hasFailed = hasFailed || rest.count - Message.lengthSize < length
    guard !hasFailed else { return "" }
    defer { rest = rest.dropFirst(Message.lengthSize + length) }
    return Bytes(rest.dropFirst(Message.lengthSize).prefix(length))
  }

  /// It fits an `Int32`.
  mutating func number() -> Int {
    let number = field().wholeNumber ?? .max
    hasFailed = hasFailed || number > Int32.max
    return hasFailed ? 0 : number
  }

  mutating func list() -> [Bytes] { (0..<count()).map { _ in field() } }

  mutating func numbers() -> [Int] { (0..<count()).map { _ in number() } }

  private mutating func count() -> Int {
    let count = number()
    hasFailed = hasFailed || count > rest.count / Message.lengthSize
    return hasFailed ? 0 : count
  }
}

extension Bytes {
  var asLength: Int { array.reduce(0) { $0 << 8 | Int($1) } }

  fileprivate mutating func append(field: Bytes) {
    for shift in [24, 16, 8, 0] { append(UInt8(truncatingIfNeeded: field.count >> shift)) }
    self += field
  }
}
