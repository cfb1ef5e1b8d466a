import Base
import Diagnostics
import IPDirect

/// What an earlier run has left in the file.
extension OutputFile {
  var isUnfinished: Bool { path.flatMap(UnfinishedMark.init(ofFileAt:)) != nil }

  /// For `--skip-existing`: whether the file is there, is finished, and passes the checks that look
  /// at a body.
  func holdsBody(passing checks: Checks) -> Bool {
    guard let path, let status = FileSystem.status(of: path), !isUnfinished else { return false }
    guard checks.readsBody else { return true }
    let run = CheckRun(checks)
    return status.isRegular && (try? run.read(fileAt: path)) != nil && run.acceptsBody
  }

  /// The first try of a download under `-C`, or of any other.
  func firstResumption(
    under resume: OutputSettings.Resume?, rules: Resumption.Rules, isConditional: Bool
  ) -> Resumption {
    if case .offset(let offset) = resume {
      return Resumption(from: offset, kept: .unknown, rules: rules)
    }
    guard resume != nil, let path, let status = FileSystem.status(of: path), status.isRegular else {
      return Resumption(from: 0, kept: .unknown, rules: rules)
    }
    // A file that is only appended to, as behind /dev/stdout, cannot be started again.
    guard rules.isPlainGET, kind == .file else {
      return Resumption(from: status.size, kept: .unknown, rules: rules)
    }
    switch UnfinishedMark(ofFileAt: path) {
    case .unusable: return Resumption(from: 0, kept: .unknown, rules: rules)
    case .start(let version):
      return Resumption(
        from: status.size, kept: .stored(version, modified: status.modified), rules: rules)
    // A body in answer to a condition is of another version than the file.
    case nil where isConditional: return Resumption(from: 0, kept: .unknown, rules: rules)
    case nil:
      return Resumption(
        from: status.size, kept: .stored(nil, modified: status.modified), rules: rules)
    }
  }
}
