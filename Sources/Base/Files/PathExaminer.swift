import Glibc

/// Finds the paths that may lead elsewhere for another process. It reads each link once, since most of a
/// command's paths share their directories, so it must not outlast the command.
package final class PathExaminer {
  private static let ownPlaces: [Bytes] = ["/proc/self", "/proc/thread-self", "/dev/tty"]
  private static let streamPrefix: Bytes = "/dev/std"

  private lazy var directory = FileSystem.resolved(".")
  /// `nil` for a path that is no link.
  private var targets: [Bytes: Bytes?] = [:]

  package init() {}

  /// Whether the path goes through `/proc/self` or is the terminal. The standard streams do not count.
  package func dependsOnProcess(_ path: Bytes) -> Bool {
    var reached = path.has("/", at: 0) || directory.count == 1 ? Bytes() : directory
    var rest = path.taking(Int(PATH_MAX)).fields("/")[...]
    var links = 0
    while let name = rest.popFirst(), links < FileSystem.linkLimit {
      guard !name.isEmpty, name != "." else { continue }
      let next = name == ".." ? reached.cut(atLast: "/")?.before ?? "" : "\(reached)/\(name)"
      if Self.ownPlaces.contains(next) { return true }
      guard !(rest.isEmpty && next.hasPrefix(Self.streamPrefix)), let target = target(ofLink: next)
      else {
        reached = next
        continue
      }
      links += 1
      if target.has("/", at: 0) { reached = "" }
      rest = target.fields("/") + rest
    }
    return false
  }

  private func target(ofLink path: Bytes) -> Bytes? {
    if let known = targets[path] { return known }
    let target = FileSystem.target(ofLink: path)
    targets[path] = .some(target)
    return target
  }
}
