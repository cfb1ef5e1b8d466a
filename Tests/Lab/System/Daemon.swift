import Foundation

/// A shell that cleans up when its input ends. The kernel closes that pipe however this process
/// dies, so no server and no directory outlives it.
final class Daemon: Sendable {
  private let id: pid_t
  private let lifeline: Int32

  /// Runs a server until `stop()`, and waits for it to accept connections on these ports.
  convenience init(server words: [String], ports: [Int], log: String) throws {
    let script = #"log=$1; shift; "$@" >"$log" 2>&1 & read -r _; kill -KILL $!; wait"#
    try self.init(script: script, [log, Command.locate(words[0])] + words.dropFirst())
    let isReady = eventually {
      ports.allSatisfy { (try? Socket.connect(to: "127.0.0.1", port: $0)) != nil }
    }
    guard isReady else {
      stop()
      let reason = FileManager.default.contents(atPath: log)?.text ?? ""
      throw LabError("\(words[0]) did not start:\n\(reason)")
    }
  }

  init(script: String, _ arguments: [String]) throws {
    let ends = try GNU.pipe()
    let null = open("/dev/null", O_WRONLY | O_CLOEXEC)
    defer { for descriptor in [ends.reading, null] { close(descriptor) } }
    lifeline = ends.writing
    id = try Subprocess.spawn(
      Command("sh", "-c", script, "sh", arguments), standardStreams: [ends.reading, null, null]
    ).id
  }

  func stop() {
    close(lifeline)
    waitpid(id, nil, 0)
  }
}
