import Foundation
import Lab

/// One command in a comparison, with its samples.
final class Contender {
  let name: String
  private var command: Command
  private let prepare: () throws -> Void
  private let ownOutput: String?
  private let memoryFile: String?
  private var samples: [TimeInterval] = []
  /// The largest resident size seen, in MiB, where it is measured.
  private(set) var memory: Double?
  private(set) var failure: Outcome?

  /// - Parameters:
  ///   - ownOutput: What it prints, if that is not what the others do.
  ///   - prepare: Runs before each sample, off the clock.
  init(
    _ name: String, _ client: Client, _ arguments: [String], measuresMemory: Bool = false,
    prints ownOutput: String? = nil,
    prepare: @escaping () throws -> Void = {}
  ) throws {
    self.ownOutput = ownOutput
    var client = client
    // A child inherits its parent's peak, so a small parent has to take the reading.
    memoryFile = measuresMemory ? client.home["memory"] : nil
    if let memoryFile { client.program = ["time", "-qf", "%M", "-o", memoryFile] + client.program }
    var command = try client.command(arguments)
    command.words[0] = Data(try Command.locate(client.program[0]))
    command.limit = 120
    (self.name, self.command, self.prepare) = (name, command, prepare)
  }

  /// The same command that many times, under `xargs`.
  func repeated(_ count: Int, atOnce: Int) throws -> Contender {
    let all = try Contender(name, Client(), [])
    all.command = command
    all.command.words = Command("xargs", "-P", atOnce, "-I", "NUMBER", command.words).words
    all.command.input = .pipe(Data((1...count).map { "\($0)\n" }.joined()))
    return all
  }

  var median: TimeInterval {
    let sorted = samples.sorted()
    return sorted.isEmpty ? .nan : (sorted[(sorted.count - 1) / 2] + sorted[sorted.count / 2]) / 2
  }

  /// Takes one sample, which counts only if the command printed what it should.
  func sample(expecting output: String) throws {
    try prepare()
    let outcome = try command.run()
    guard outcome.code == 0, outcome.output == Data(ownOutput ?? output) else {
      failure = outcome
      return
    }
    samples.append(outcome.seconds)
    if let memoryFile, let text = FileManager.default.contents(atPath: memoryFile)?.text,
      let kibibytes = Double(text.trimmingCharacters(in: .newlines))
    {
      memory = max(memory ?? 0, kibibytes / 1024)
    }
  }

  func discardSamples() { samples = [] }
}

extension [Contender] {
  /// Samples each once a round, in shuffled order, so that the machine's moods touch all alike.
  func race(rounds: Int, warmUp: Int = 0, expecting output: String) throws {
    for round in 0..<warmUp + rounds {
      if round == warmUp { for contender in self { contender.discardSamples() } }
      for contender in shuffled() {
        try contender.sample(expecting: output)
        if let failure = contender.failure { throw LabError("\(contender.name): \(failure)") }
      }
    }
  }
}
