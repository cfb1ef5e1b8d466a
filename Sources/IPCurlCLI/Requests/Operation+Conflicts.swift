import Base
import Diagnostics

extension Operation {
  /// Refuses flags that cannot be used together.
  func checkForConflicts() throws(Failure) {
    if let conflict { throw Failure(.usage, conflict) }
    try diagnostics.validate()
    guard diagnostics.mode != .transfer, let flag = outputFlag else { return }
    throw Failure(
      .usage,
      "option \(flag): --\(diagnostics.mode.rawValue) keeps no reply; --report-file saves its report"
    )
  }

  private var conflict: String? {
    let methods = requestedMethods
    if methods.count > 1 {
      return
        "A request has one method, but the options ask for \(methods.joined(separator: " and "))"
    }
    if output.failsWithBody, request.failsOnErrorStatus {
      return "--fail and --fail-with-body exclude each other"
    }
    if output.takesNameFromHeader, output.resume != nil {
      return "--continue-at cannot know the file that --remote-header-name will pick"
    }
    if output.takesNameFromHeader, output.includesHeaders ?? request.wantsHeadOnly {
      return "--remote-header-name names the file too late for --include or --head"
    }
    if diagnostics.mode == .lookup, retry.limit > 0 || !request.addresses.isEmpty {
      return "\(retry.limit > 0 ? "--retry" : "--ip") is for a request, and --lookup makes none"
    }
    if request.unixSocket != nil, !request.addresses.isEmpty {
      return "--ip has no meaning on a Unix socket"
    }
    if request.httpCache != nil, diagnostics.mode == .compare || diagnostics.mode == .probe {
      return
        "--\(diagnostics.mode.rawValue) measures the server, so it cannot be used with --http-cache"
    }
    return nil
  }

  private var requestedMethods: [String] {
    var methods: [String] = []
    if !body.pieces.isEmpty, !body.goesInQuery { methods.append("POST (-d, --json)") }
    if !body.formFields.isEmpty { methods.append("a form (-F)") }
    if uploads.contains(where: { !$0.isEmpty }) { methods.append("PUT (-T)") }
    if request.wantsHeadOnly { methods.append("HEAD (-I)") }
    return methods
  }

  /// A flag that saves part of a response. `--lookup`, `--compare` and `--probe` save none.
  private var outputFlag: String? {
    let places = outputs + [output.defaultPlace]
    let discarding: [OutputSettings.Place] = [.standardOutput, .nowhere, .file("/dev/null")]
    if places.contains(.remoteName) { return "--remote-name" }
    if !places.allSatisfy(discarding.contains) { return "--output" }
    if output.headerFile != nil { return "--dump-header" }
    if output.etagFile != nil { return "--etag-save" }
    if cookieJar != nil { return "--cookie-jar" }
    return output.failsWithBody ? "--fail-with-body" : nil
  }
}
