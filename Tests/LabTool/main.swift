import Foundation
import Lab

/// Unbuffered, so that a pipe sees each line as it happens.
func say(_ line: String = "") { FileHandle.standardOutput.write(Data(line + "\n")) }

do {
  switch CommandLine.arguments.dropFirst().first {
  case "demo": try Demo().run()
  case "bench": try Benchmark.run(sections: Array(CommandLine.arguments.dropFirst(2)))
  case "soak": try runSoak(Array(CommandLine.arguments.dropFirst(2)))
  case "serve": try serve()
  default: throw LabError("usage: LabTool demo | bench [SECTION...] | soak CASES SEED | serve")
  }
} catch {
  FileHandle.standardError.write(Data("LabTool: \(error)\n"))
  exit(1)
}
