import CSystem
import Glibc

/// What limits a process's reach, as texts that are the same for two processes that are confined alike.
package enum Confinement {
  private static let namespaces: [Bytes] = [
    "cgroup", "ipc", "mnt", "net", "pid", "time", "user", "uts",
  ]
  private static let statusNames: [Bytes] = [
    "Uid", "Gid", "Groups", "CapEff", "NoNewPrivs", "Seccomp", "Seccomp_filters", "Cpus_allowed",
  ]

  /// Its users and groups, capabilities, system call filters, namespaces, root, control group and
  /// security label. `nil` if the process cannot be examined.
  package static func whole(of process: Int32) -> Bytes? {
    let directory: Bytes = "/proc/\(Int(process))"
    guard let status = read(directory + "/status"),
      var text = FileSystem.status(of: directory + "/root")?.identity
    else { return nil }
    for name in statusNames { text += "\n\(field(name, in: status))" }
    for name in namespaces { text += FileSystem.target(ofLink: "\(directory)/ns/\(name)") ?? "" }
    for name: Bytes in ["/cgroup", "/attr/current"] { text += read(directory + name) ?? "" }
    return text
  }

  /// The parts in which one user's processes often differ, for this process. It is quicker to read.
  package static var outline: Bytes {
    let spaces = ["/proc/self/ns/net", "/proc/self/ns/mnt"].compactMap(FileSystem.target(ofLink:))
    return spaces.joined(by: "") + (read("/proc/self/cgroup") ?? "")
  }

  /// Whether this process may have rules that cannot be compared, such as Landlock's. A filter that the
  /// first process has too is a container's own, and so is the same for all in it.
  package static var isSandboxed: Bool {
    guard ipcurl_process_flag(PR_GET_NO_NEW_PRIVS) == 0 else { return true }
    guard ipcurl_process_flag(PR_GET_SECCOMP) > 0 else { return false }
    let counts = ["/proc/self/status", "/proc/1/status"].map {
      field("Seccomp_filters", in: read($0) ?? "")
    }
    return counts[0].isEmpty || counts[0] != counts[1]
  }

  /// This process's priority and limits. `nil` if its processor time is limited, because a process that
  /// lasts would use that up.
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
    guard let line = status.offset(of: "\n\(name):\t") else { return "" }
    let start = line + name.count + 3
    return status.slice(start..<(status.offset(of: "\n", from: start) ?? status.count))
  }
}
