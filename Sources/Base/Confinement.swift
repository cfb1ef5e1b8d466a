import Glibc

/// What limits a process's reach: its users and groups, capabilities, namespaces, root, control group,
/// security label and system call filters.
package struct Confinement {
  private static let namespaces: [Bytes] = [
    "cgroup", "ipc", "mnt", "net", "pid", "time", "user", "uts",
  ]
  private static let statusNames: [Bytes] = [
    "Uid", "Gid", "Groups", "CapEff", "NoNewPrivs", "Seccomp", "Seccomp_filters", "Cpus_allowed",
  ]

  /// It is the same for two processes that are confined alike.
  package private(set) var text = Bytes()
  private let status: Bytes

  /// `process` is a number or `self`. `nil` if the process cannot be examined.
  package init?(of process: Bytes) {
    let directory = "/proc/" + process
    guard let status = Self.read(directory + "/status") else { return nil }
    self.status = status
    for name in Self.statusNames { text += Self.field(name, in: status) + "\n" }
    for name in Self.namespaces {
      text += FileSystem.target(ofLink: directory + "/ns/" + name) ?? ""
    }
    var root = stat()
    guard (directory + "/root").withCString({ stat($0, &root) }) == 0 else { return nil }
    text += "\(Int(truncatingIfNeeded: root.st_dev)) \(Int(truncatingIfNeeded: root.st_ino))\n"
    for name: Bytes in ["/cgroup", "/attr/current"] { text += Self.read(directory + name) ?? "" }
  }

  /// Whether it may have rules that cannot be compared, such as Landlock's. A filter that the first
  /// process has too is a container's own, and so is the same for all in it.
  package var isSandboxed: Bool {
    guard Self.field("NoNewPrivs", in: status) == "0" else { return true }
    guard Self.field("Seccomp", in: status) != "0" else { return false }
    let filters = Self.field("Seccomp_filters", in: status)
    return filters.isEmpty
      || filters != Self.field("Seccomp_filters", in: Self.read("/proc/1/status") ?? "")
  }

  /// This process's priority and limits, as text. `nil` if its processor time is limited, because a
  /// process that lasts would use that up.
  package static var resourceLimits: Bytes? {
    func limit(_ resource: __rlimit_resource) -> Int {
      var limit = rlimit()
      getrlimit(__rlimit_resource_t(resource.rawValue), &limit)
      return Int(clamping: limit.rlim_cur)
    }
    guard limit(RLIMIT_CPU) == .max else { return nil }
    let priority = Int(getpriority(__priority_which_t(PRIO_PROCESS.rawValue), 0))
    return [RLIMIT_AS, RLIMIT_DATA, RLIMIT_FSIZE, RLIMIT_NOFILE, __RLIMIT_NPROC, RLIMIT_STACK]
      .reduce("\(priority)") { "\($0) \(limit($1))" }
  }

  private static func read(_ path: Bytes) -> Bytes? { try? FileSystem.read(path, limit: 1 << 20) }

  private static func field(_ name: Bytes, in status: Bytes) -> Bytes {
    guard let line = status.offset(of: "\n" + name + ":\t") else { return "" }
    let start = line + name.count + 3
    return status.slice(start..<(status.offset(of: "\n", from: start) ?? status.count))
  }
}
