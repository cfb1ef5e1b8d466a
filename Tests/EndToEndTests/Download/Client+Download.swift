import Foundation
import Lab

extension Client {
  /// Runs `--download` for the file of those edges.
  func download(_ edges: Edges, _ flags: any Arguments...) throws -> Outcome {
    try downloading(edges, flags.flatMap(\.rawArguments)).run()
  }

  func downloading(_ edges: Edges, _ flags: any Arguments...) throws -> Command {
    try command(
      "-sS", "--cacert", Certificate.authority.file, "--resolver", edges.resolver.spec,
      "--download",
      flags.flatMap(\.rawArguments), edges.url())
  }

  /// The files in its directory, but for the caches.
  var savedFiles: [String] { home.files().filter { !$0.hasPrefix(".cache") } }

  /// Whether `file` has that content, and no other file is left.
  func hasOnly(_ body: Data) -> Bool { savedFiles == ["file"] && (try? home.read("file")) == body }
}

/// At this rate the file of `Edges` takes four seconds, and so is split.
let slowRate = 256 << 10
