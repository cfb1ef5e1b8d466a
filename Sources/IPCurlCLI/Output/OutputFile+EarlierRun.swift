import Base
import Curl
import Diagnostics
import IPDirect

/// What an earlier run has left in the file.
extension OutputFile {
  var isUnfinished: Bool { path.flatMap(UnfinishedMark.init(ofFileAt:)) != nil }

  /// For `--skip-existing`: whether the file is there, is finished, and passes the checks that look
  /// at a body.
  func holdsBody(passing checks: Checks, of url: URL) -> Bool {
    guard let path, let status = FileSystem.status(of: path), !isUnfinished else { return false }
    guard checks.readsBody else { return true }
    let run = CheckRun(checks)
    try? run.chooseDigest(forFile: path, from: url)
    return status.isRegular && (try? run.read(fileAt: path)) != nil && run.acceptsBody
  }

  /// The first try of a download under `-C`, or of any other.
  func firstResumption(
    under resume: OutputSettings.Resume?, rules: Resumption.Rules, isConditional: Bool
  ) -> Resumption {
    func resumption(from offset: Int, _ kept: Resumption.Kept = .unknown) -> Resumption {
      Resumption(from: offset, kept: kept, rules: rules)
    }
    if case .offset(let offset) = resume { return resumption(from: offset) }
    guard resume != nil, let path, let status = FileSystem.status(of: path), status.isRegular else {
      return resumption(from: 0)
    }
    // A file that is only appended to, as behind /dev/stdout, cannot be started again.
    guard rules.isPlainGET, kind == .file else { return resumption(from: status.size) }
    return switch UnfinishedMark(ofFileAt: path) {
    case .unusable: resumption(from: 0)
    case .start(let version):
      resumption(from: status.size, .stored(version, modified: status.modified))
    // A body in answer to a condition is of another version than the file.
    case nil where isConditional: resumption(from: 0)
    case nil: resumption(from: status.size, .stored(nil, modified: status.modified))
    }
  }
}
