import Base
import Connect

/// Collects the warnings of a mode's many requests, each once, as notes for its report.
final class Notes {
  private(set) var all: [String] = []

  func add(_ text: String) {
    let note = text.maskingSecrets
    if !all.contains(note) { all.append(note) }
  }

  /// A log whose warnings become notes.
  func log(tracingTo log: Log) -> Log { Log(warn: add, trace: log.trace) }
}
