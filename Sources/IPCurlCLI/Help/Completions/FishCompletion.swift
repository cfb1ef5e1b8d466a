/// Completions for fish.
enum FishCompletion {
  static var script: String {
    #"""
    # Written by 'ipcurl --generate fish'. Change the source, then run 'make generate'.

    function __ipcurl_file_after_at
        set -l value (commandline -ct | string replace -r -- '^--[^=]*=' '')
        set -l parts (string match -r -- '^(.*@)(.*)$' $value); or return
        set -l files $parts[3]*
        for file in $files
            test -d $file; and set file $file/
            printf '%s\n' $parts[2]$file
        end
    end

    complete -c ipcurl -f
    \#(OptionTable.all.map { line(for: $0, of: "ipcurl") }.joined(separator: "\n"))

    complete -c ipcurl-warm -w ipcurl
    \#(OptionGroup.warmOptions.map { line(for: $0, of: "ipcurl-warm") }.joined(separator: "\n"))

    """#
  }

  private static func line(for option: Option, of program: String) -> String {
    let value =
      switch option.completion {
      case nil: ""
      case .file, .outputFile: " -rF"
      case .directory: " -xa '(__fish_complete_directories)'"
      case .textOrFile: " -xa '(__ipcurl_file_after_at)'"
      case .words(let words): " -xa " + quoted(words().joined(separator: " "))
      case .text: " -x"
      }
    let short = option.short.map { " -s " + quoted(String($0)) } ?? ""
    return
      "complete -c \(program)\(short) -l \(option.name)\(value) -d \(quoted(option.summary.description))"
  }

  private static func quoted(_ text: String) -> String {
    "'" + text.map { $0 == "'" || $0 == "\\" ? "\\\($0)" : String($0) }.joined() + "'"
  }
}
