import Foundation

/// A fresh directory, removed when the process ends.
package struct Scratch: Sendable {
  private static let root = Result {
    let pattern = FileManager.default.temporaryDirectory.appending(path: "ipcurl-lab.XXXXXX").path
    let template = strdup(pattern)
    defer { free(template) }
    guard let template, mkdtemp(template) != nil else { throw LabError.system(pattern) }
    let path = String(cString: template)
    _ = try Daemon(script: #"read -r _; rm -rf "$1""#, [path])
    return path
  }

  package let path: String

  package init() throws {
    path = try Self.root.get() + "/\(Lab.nextNumber())"
    try FileManager.default.createDirectory(
      atPath: path, withIntermediateDirectories: false, attributes: [.posixPermissions: 0o700])
  }

  package subscript(name: String) -> String { "\(path)/\(name)" }

  /// Writes a file, with any directories above it, and returns its path.
  @discardableResult package func write(_ name: String, _ contents: Data) throws -> String {
    let file = URL(fileURLWithPath: self[name])
    try FileManager.default.createDirectory(
      at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
    try contents.write(to: file)
    return self[name]
  }

  @discardableResult package func write(_ name: String, _ text: String) throws -> String {
    try write(name, Data(text))
  }

  /// A file of zeros that takes no room on disk.
  @discardableResult package func writeSparse(_ name: String, size: Int) throws -> String {
    guard truncate(try write(name, ""), size) == 0 else { throw LabError.system(name) }
    return self[name]
  }

  package func read(_ name: String) throws -> Data {
    try Data(contentsOf: URL(fileURLWithPath: self[name]))
  }

  /// The regular files at any depth, as names for `read`.
  package func files(under directory: String = "") -> [String] {
    let prefix = directory.isEmpty ? "" : directory + "/"
    let names = (try? FileManager.default.subpathsOfDirectory(atPath: self[directory])) ?? []
    return names.map { prefix + $0 }.sorted().filter { name in
      var status = stat()
      return lstat(self[name], &status) == 0 && status.st_mode & S_IFMT == S_IFREG
    }
  }
}
