import Base

@testable import WarmLink

extension FuzzTarget {
  static let warm = FuzzTarget(
    "warm",
    [
      (
        [
          Message.call(
            Call(
              identity: "pool", programName: "curl", arguments: ["-s", ""], environment: ["A=b"],
              creationMask: 0o22, idleMilliseconds: 60000)),
          .stop, .declined, .accepted(worker: 7, secretPositions: [1, 3]), .ended(exitCode: 22),
        ].map { $0.encoded.dropping(Message.lengthSize) },
        { body in
          let message = try accepted(Message(body: body))
          let again = Message(body: message.encoded.dropping(Message.lengthSize))
          require(again == message, "a message reads as it was written")
        }
      )
    ])
}
