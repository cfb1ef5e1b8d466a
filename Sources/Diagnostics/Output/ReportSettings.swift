import Base

/// What `--report`, `--report-file`, `--report-append` and `--label` ask for.
package struct ReportSettings {
  package struct Output {
    package let format: ReportFormat
    /// `nil` is the console.
    package var path: Bytes?
    package var appends = false
  }

  package var format: ReportFormat?
  package var files: [Bytes] = []
  package var appendedFiles: [Bytes] = []
  package var label: String?

  package init() {}

  package var isAskedFor: Bool { format != nil || !files.isEmpty || !appendedFiles.isEmpty }

  /// `--report` is the format of a lone file, or else of the files whose endings name none. If there
  /// is no such file, it is the format of the console. A file that is added to keeps the format of its ending
  /// where that of `--report` has no lines.
  package var outputs: [Output] {
    let all = files.uniqued.map { ($0, false) } + appendedFiles.uniqued.map { ($0, true) }
    var isFormatUsed = false
    let outputs = all.map { path, appends in
      let named = ReportFormat.named(byEndingOf: path)
      let takesFormat = named == nil || (all.count == 1 && (!appends || format?.hasLines == true))
      isFormatUsed = isFormatUsed || takesFormat
      let chosen = (takesFormat ? format : nil) ?? named ?? (appends ? .json : .text)
      return Output(format: chosen, path: path, appends: appends)
    }
    let usesConsole = all.isEmpty || (format != nil && !isFormatUsed)
    return outputs + (usesConsole ? [Output(format: format ?? .text)] : [])
  }
}
