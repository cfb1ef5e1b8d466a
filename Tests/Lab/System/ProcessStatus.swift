import Foundation

/// What the kernel says of a running process.
package struct ProcessStatus {
  private let directory: String

  package init(of id: pid_t) { directory = "/proc/\(id)" }

  /// Those that are running, and whose command line holds the text.
  package static func all(mentioning text: String) -> [ProcessStatus] {
    let names = (try? FileManager.default.contentsOfDirectory(atPath: "/proc")) ?? []
    return names.compactMap { pid_t($0) }.map(ProcessStatus.init).filter {
      $0.commandLine.contains(text)
    }
  }

  /// Empty once it has ended.
  package var commandLine: String { text("cmdline") }

  /// The largest resident size so far, in MiB.
  package var peakMemory: Double { (field("VmHWM").flatMap(Double.init) ?? .nan) / 1024 }

  /// `T` while it is stopped.
  package var state: String? { field("State") }

  package var descriptorCount: Int {
    (try? FileManager.default.contentsOfDirectory(atPath: directory + "/fd").count) ?? 0
  }

  /// What its descriptors and its working directory lead to.
  package var openFiles: [String] {
    let names = (try? FileManager.default.contentsOfDirectory(atPath: directory + "/fd")) ?? []
    return (names.map { "fd/" + $0 } + ["cwd"]).compactMap {
      try? FileManager.default.destinationOfSymbolicLink(atPath: "\(directory)/\($0)")
    }
  }

  private func field(_ name: String) -> String? {
    let lines = text("status").split(separator: "\n").map {
      $0.split(whereSeparator: \.isWhitespace)
    }
    return lines.first { $0.first == name + ":" }?.dropFirst().first.map(String.init)
  }

  private func text(_ name: String) -> String {
    (try? FileHandle(forReadingAtPath: "\(directory)/\(name)")?.readToEnd())?.text ?? ""
  }
}
