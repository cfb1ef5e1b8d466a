import Base
import Curl

extension OptionGroup {
  static let general = OptionGroup(
    name: "general", title: "Messages, config and help", role: .everyMode, categories: [.curl],
    options: [
      Option(
        "silent", short: "s", "Show no meter, warnings or errors", traits: .inShortHelp,
        categories: [.verbose], .toggle { $0.console.isSilent = $1 }),
      Option(
        "show-error", short: "S", "With -s, show warnings and errors after all",
        categories: [.global],
        .toggle { $0.console.showsErrors = $1 }),
      Option(
        "verbose", short: "v", "Show lookups, handshakes and headers",
        detail: """
          -vv adds --trace-time and --trace-ids, and -vvv the data, as --trace-ascii does. With
          libcurl 8.3 or later, each further v adds more of its components. A later -v takes that
          back.
          """, traits: .needsOwnProcess, categories: [.global, .verbose],
        .toggle { settings, isOn in
          // Only the `v`s of one argument add up.
          let level = isOn ? settings.current?.repeats ?? 1 : 0
          settings.console.verbosity = level
          settings.console.trace = level >= 3 ? .dump(path: "%", hex: false) : isOn ? .verbose : nil
        }),
      Option(
        "trace", "Dump all that is sent and received, in hex",
        detail: """
          - is standard output and % is standard error. The dump holds the request's passwords and
          cookies as they were sent.
          """, traits: .needsOwnProcess, categories: [.global, .verbose],
        .value(.outputFile) { $0.console.trace = .dump(path: try $1.nonEmpty(), hex: true) }),
      Option(
        "trace-ascii", "Dump all that is sent and received, as text", traits: .needsOwnProcess,
        categories: [.global, .verbose],
        .value(.outputFile) { $0.console.trace = .dump(path: try $1.nonEmpty(), hex: false) }),
      Option(
        "trace-time", "Put the time on each line of -v or a trace",
        categories: [.global, .verbose],
        .toggle { $0.console.tracesTime = $1 }),
      Option(
        "trace-ids", "Put [TRANSFER-CONNECTION] on each such line", traits: .needsWholeName,
        categories: [.global, .verbose],
        .toggle { $0.console.tracesIDs = $1 }),
      Option(
        "trace-config", "Choose what a trace shows: ids, time, all, ...",
        detail: """
          Separate names with commas, and put - before one to leave it out. Any but these three names
          a component of libcurl, such as http/2, which a libcurl before 8.3 ignores with a warning.
          """, traits: [.needsWholeName, .needsOwnProcess], categories: [.global, .verbose],
        .value("list") { $0.console.configureTrace($1) }),
      Option(
        "stderr", "Write messages to this file; - is stdout", categories: [.global, .verbose],
        .value(.outputFile) { $0.console.errorFile = try $1.nonEmpty() }),
      Option(
        "progress-bar", short: "#", "Show progress as a plain bar", role: .scheduling,
        categories: [.global, .verbose], .toggle { $0.console.meterIsBar = $1 }),
      Option(
        "no-progress-meter", "Show no meter, but keep the messages", categories: [.verbose],
        .toggle { $0.console.showsMeter = !$1 }),
      Option(
        "config", short: "K", "Read more options from this file",
        detail: #"""
          Each line holds one flag and its value, and a line that starts with # is a comment. A long
          flag may drop its dashes, and then = or : may follow it. Put a value that holds spaces in
          double quotes, where \\, \", \t, \n, \r and \v are escapes. - reads standard input. UTF-8
          and UTF-16 are both read, with any line ends.

            resolver = cloudflare
            header = "Accept: application/json"
            url = https://example.com/
          """#, .config),
      Option(
        "disable", short: "q", "Skip .curlrc and ipcurl's config file",
        detail: """
          It may stand anywhere on the command line. Files named by -K are still read. Under the name
          curl it skips only .curlrc, so that the user's resolver holds.
          """, traits: [.decidesAddress, .holdsAcrossNext], .disable),
      Option(
        "next", short: ":", "Give the URLs that follow options of their own",
        detail: """
          The options for resolvers, host filters, the fallback and the DNS cache carry over, as do
          those of the whole run, such as -s, -v and -Z. The rest start afresh.

            ipcurl -d a=1 https://example.com/set --next https://example.com/get
          """,
        .trigger { $0.startNextOperation() }),
      Option(
        "variable", "Set a variable for {{name}} in --expand-FLAG",
        detail: #"""
          NAME=TEXT sets it and NAME@FILE reads it from a file. %NAME takes it from the environment,
          and may be followed by =TEXT or @FILE as a default. NAME[0-99] keeps those bytes only.

          Put expand- before the name of any later flag to have {{NAME}} replaced in its value.
          Functions follow the name, each after a colon: trim, json, url, b64 and 64dec. An unset
          variable is empty, and \{{ is a literal {{.

            --variable %TOKEN --expand-header 'X-Token: {{TOKEN:trim}}'
          """#, traits: .secret,
        .variable),
      Option(
        "help", short: "h", "Show help: all, a category, or one --flag", traits: .needsOwnProcess,
        .trigger { $0.infoCommand = .help(topic: $0.current?.nextWord) }),
      Option(
        "manual", short: "M", "Show the whole manual", traits: .needsOwnProcess,
        .trigger { $0.infoCommand = .manual }),
      Option(
        "version", short: "V", "Show versions and features", traits: .needsOwnProcess,
        .trigger { $0.infoCommand = .version }),
      Option(
        "generate", "Print the man page, or completions for a shell",
        detail: """
          The kind is man, bash, zsh or fish.

            source <(ipcurl --generate bash)
          """, traits: .needsOwnProcess,
        .value(.words("kind", GeneratedFile.allCases.map(\.rawValue))) {
          $0.infoCommand = .generate($1)
        }),
    ])
}

/// The files that `--generate` prints.
enum GeneratedFile: String, CaseIterable {
  case man, bash, zsh, fish
}

extension ConsoleSettings {
  fileprivate mutating func configureTrace(_ list: Bytes) {
    for entry in list.fields(",").map(\.trimmed.lowercased) where !entry.isEmpty {
      let isOn = !entry.hasPrefix("-")
      let name = entry.removingPrefix("-") ?? entry.removingPrefix("+") ?? entry
      if name == "ids" || name == "all" { tracesIDs = isOn }
      if name == "time" || name == "all" { tracesTime = isOn }
      guard name != "ids", name != "time" else { continue }
      namedComponents.append(entry)
    }
  }
}
