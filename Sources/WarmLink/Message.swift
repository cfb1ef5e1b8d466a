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
/// On the wire a message is its length in four bytes, the highest first, and then fields that each end in a
/// NUL, which no argument or variable can hold. The first is the message's name, and its numbers follow.
package enum Message: Equatable {
  case call(Call)
  case stop
  case declined
  /// With the positions of the arguments that hold a secret.
  case accepted(worker: Int32, secretPositions: [Int])
  case ended(exitCode: Int32)

  package static let lengthSize = 4
  /// More than the kernel allows for a command line and its environment.
  package static let sizeLimit = 8 << 20

  package var encoded: Bytes {
    let body = (fields + [""]).joined(by: "\0")
    return Bytes([24, 16, 8, 0].map { UInt8(truncatingIfNeeded: body.count >> $0) }) + body
  }

  /// Takes a message without its length. `nil` if it is not one.
  package init?(body: Bytes) {
    guard let fields = body.removingSuffix("\0")?.fields("\0") else { return nil }
    let numbers = fields.dropFirst().prefix { $0.wholeNumber ?? .max <= Int32.max }.compactMap(
      \.wholeNumber)
    switch fields[0] {
    case "call" where numbers.count >= 4 && fields.count > 6 + numbers[2] + numbers[3]:
      let rest = fields.dropFirst(6 + numbers[2])
      self = .call(
        Call(
          identity: Array(rest.dropFirst(numbers[3])).joined(by: "\0"), programName: fields[5],
          arguments: Array(fields[6..<rest.startIndex]),
          environment: Array(rest.prefix(numbers[3])),
          creationMask: numbers[0], idleMilliseconds: numbers[1]))
    case "stop": self = .stop
    case "declined": self = .declined
    case "accepted" where !numbers.isEmpty:
      self = .accepted(worker: Int32(numbers[0]), secretPositions: Array(numbers.dropFirst()))
    case "ended" where !numbers.isEmpty: self = .ended(exitCode: Int32(numbers[0]))
    default: return nil
    }
  }

  private var fields: [Bytes] {
    switch self {
    case .call(let call):
      let numbers = [
        call.creationMask, call.idleMilliseconds, call.arguments.count, call.environment.count,
      ]
      let head: [Bytes] = ["call"] + numbers.map { "\($0)" } + [call.programName]
      return head + call.arguments + call.environment + [call.identity]
    case .stop: return ["stop"]
    case .declined: return ["declined"]
    case .accepted(let worker, let positions):
      return ["accepted", "\(Int(worker))"] + positions.map { "\($0)" }
    case .ended(let code): return ["ended", "\(Int(code))"]
    }
  }
}
