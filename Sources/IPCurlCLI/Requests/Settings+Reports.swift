import Base
import Diagnostics

extension Settings {
  /// Refuses a report that a mode cannot give, and one that would replace stored records.
  func checkReports() throws(Failure) {
    guard reports.isAskedFor else { return }
    let summarized = operations.filter { $0.diagnostics.mode == .summarize }.flatMap(\.urls)
    let makesStudy = operations.contains { [.compare, .summarize].contains($0.diagnostics.mode) }
    let stored = Set(
      (summarized + reports.appendedFiles).filter { $0 != "-" }.map(FileSystem.canonicalPath))
    for output in reports.outputs {
      let name = output.format.name
      guard !output.appends || output.format.hasLines else {
        throw Failure(.usage, "option --report-append: it adds JSON or CSV, and not \(name)")
      }
      guard output.format != .html || makesStudy else {
        throw Failure(
          .usage, "An html report needs --compare or --summarize; markdown suits every mode")
      }
      guard summarized.isEmpty || [.text, .json, .markdown, .html].contains(output.format) else {
        throw Failure(
          .usage, "--summarize reports as text, json, markdown or html, and not as \(name)")
      }
      if let path = output.path, !output.appends,
        stored.contains(FileSystem.canonicalPath(of: path))
      {
        throw Failure(.usage, "option --report-file: it would replace the records in '\(path)'")
      }
    }
  }
}
