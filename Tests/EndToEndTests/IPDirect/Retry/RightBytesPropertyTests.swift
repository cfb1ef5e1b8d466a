import Foundation
import Lab
import Testing

/// One seeded command line, output and sequence of faults.
private struct Trial: CustomStringConvertible {
  enum Output: CaseIterable { case newFile, olderFile, pipe, append }

  static let older = Data("older contents\n")

  let output: Output
  let validator: FileServer.Validator
  let steps: [FileServer.Step]
  let size: Int
  private(set) var flags: [String] = []
  /// The version whose digest is given.
  let digestOf: Int?
  let continues: Bool
  /// The same command is typed again after a failure.
  let runs: Int

  init(seed: UInt64) {
    var dice = Dice(seed: seed)
    output = dice.pick(Output.allCases)
    validator = dice.pick([.tag, .tag, .date, .weakTag, .none])
    size = dice.pick([20, 200_000, 200_000, 1_200_000])
    let faults: [FileServer.Step] = [
      .cut(after: 0), .cut(after: 7), .cut(after: size / 3), .cut(after: size / 2), .status(503),
      .status(404), .hangUp, .ignoringRange, .shortRange(5), .wrongRange, .newVersion, .newVersion,
    ]
    steps = (0..<dice.pick([1, 2, 3, 4, 5])).map { _ in dice.pick(faults) }
    digestOf = dice.pick([nil, nil, 0, 1])
    // The older file is no part of the body, and only its user can know that.
    continues = output != .olderFile && dice.pick([true, false])
    // Between two runs, a change can show only in a validator that changes with the body.
    runs = output == .newFile && [.tag, .date].contains(validator) ? 2 : 1
    flags = ["--retry", dice.pick(["0", "2", "5", "5"]), "--retry-delay", "0.001"]
    flags += dice.pick([[], [], ["--retry-all-errors"]])
    flags += dice.pick([[], ["-f"], ["--fail-with-body"]])
    flags += dice.pick([[], [], [], ["--remove-on-error"]])
    flags += dice.pick([[], [], ["--expect-body", "B"], ["--expect-status", "2xx"]])
    flags += continues ? ["-C", "-"] : []
    flags += output == .newFile || output == .olderFile ? ["-o", "out"] : []
  }

  var description: String {
    "\(output) \(flags) digest of \(digestOf.map(String.init) ?? "none"), \(size) bytes, \(validator) \(steps)"
  }

  /// Returns what the last run ended with, and checks each run's promise.
  func run() throws -> Int {
    let server = try FileServer(steps, size: size, validator: validator)
    let client = try output == .append ? Client().running(in: #"exec "$@" >>out"#) : Client()
    if output == .olderFile || output == .append { try client.home.write("out", Self.older) }
    let digest = try digestOf.map { ["--expect-sha256", try server.digest($0)] } ?? []
    var code = -1
    for _ in 0..<runs where code != 0 {
      let outcome = try client.fetch(flags, digest, server.url)
      code = outcome.code
      check(try received(by: client, in: outcome), after: outcome, from: server)
      #expect(Set(client.visibleFiles).isSubset(of: ["out"]), "\(self)")
    }
    return code
  }

  /// `nil` if the reader has been given nothing.
  private func received(by client: Client, in outcome: Outcome) throws -> Data? {
    let file = try? client.home.read("out")
    switch output {
    case .pipe: return outcome.output.isEmpty ? nil : outcome.output
    case .newFile: return file
    case .olderFile:
      #expect(file != nil || digestOf == nil, "\(self)")
      return file == Self.older ? nil : file
    case .append:
      try #require(file?.starts(with: Self.older) == true, "\(self)")
      return file == Self.older ? nil : file?.dropFirst(Self.older.count)
    }
  }

  private func check(_ received: Data?, after outcome: Outcome, from server: FileServer) {
    let versions = (0...steps.count { $0 == .newVersion }).map(server.body)
    let comment: Comment = "\(self): \(received?.count ?? 0) bytes, \(outcome.err)"
    if outcome.code == 0 {
      // As in curl, an error status is no failure unless a flag says so.
      let failsOnStatus = flags.contains {
        $0 == "-f" || $0.hasPrefix("--fail") || $0.hasPrefix("--expect")
      }
      let allowed =
        digestOf.map { [server.body($0)] } ?? versions
        + (failsOnStatus ? [] : [FileServer.errorPage])
      let isWhole = received.map(allowed.contains) == true
      #expect(isWhole, comment)
    } else if digestOf == nil {
      let start = received ?? Data()
      // starts(with:) compares byte by byte, which takes seconds here.
      let isPrefix = (versions + [FileServer.errorPage]).contains {
        $0.prefix(start.count) == start
      }
      #expect(isPrefix, comment)
    } else if !continues || output != .newFile {
      #expect(received?.count == nil, comment)
    }
  }
}

@Suite(.sideBySide) struct RightBytesPropertyTests {
  private static let groups: UInt64 = 4
  /// More can be asked for: `RIGHT_BYTES_CASES=5000`.
  private static let cases =
    ProcessInfo.processInfo.environment["RIGHT_BYTES_CASES"].flatMap(UInt64.init) ?? 160

  /// On exit 0 the reader has exactly one version of the body, once. On any other exit it has at most
  /// a prefix of one version or one error page, and nothing at all if a digest was given.
  @Test(arguments: 0..<groups) func readerGetsOneVersionOnce(group: UInt64) throws {
    let seeds = stride(from: group, to: Self.cases, by: Int(Self.groups))
    let codes = try Set(seeds.map { try Trial(seed: $0).run() })
    #expect(codes.isSuperset(of: [0, 18, 110]))
  }
}
