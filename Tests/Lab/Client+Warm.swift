import Foundation

extension Client {
  /// The same user, who calls the `ipcurl-warm` beside the binary and has a pool of their own.
  package var warm: Client {
    var client = self
    client.program[program.count - 1] = plain.program[program.count - 1] + "-warm"
    client.environment["XDG_RUNTIME_DIR"] = home.path
    client.environment["IPCURL_WARM_SECONDS"] = "20"
    return client
  }

  /// The same user, who calls `ipcurl` itself.
  package var plain: Client {
    var client = self
    client.program[program.count - 1] = program[program.count - 1].replacing(/-warm$/, with: "")
    return client
  }

  /// The processes that `--warm-status` lists.
  package var workers: [pid_t] {
    get throws {
      try command("--warm-status").check().out.split(separator: "\n").compactMap {
        pid_t($0.prefix(while: \.isNumber))
      }
    }
  }
}
