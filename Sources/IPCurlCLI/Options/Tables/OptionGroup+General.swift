import Base
import Curl

extension OptionGroup {
  static let general = OptionGroup(
    name: "general", title: "Messages, config and help",
    options: [
      Option(
        "silent", "s", "Show no meter, warnings or errors", .toggle { $0.console.isSilent = $1 }),
      Option(
        "show-error", "S", "With -s, show warnings and errors after all",
        .toggle { $0.console.showsErrors = $1 }),
      Option(
        "verbose", "v", "Show lookups, handshakes and headers",
        detail: """
          -vv adds --trace-time and --trace-ids, and -vvv the data, as --trace-ascii does. With
          libcurl 8.3 or later, each further v adds more of its components. A later -v takes that
          back.
          """,
        .toggle {
          $0.console.trace = $1 ? .verbose : nil
          $0.console.verbosity = $1 ? 1 : 0
        }),
      Option(
        "trace", "Dump all that is sent and received, in hex",
        detail: """
          - is standard output and % is standard error. The dump holds the request's passwords and
          cookies as they were sent.
          """,
        .value("file") { $0.console.trace = .dump(path: try $1.nonEmpty(), hex: true) }),
      Option(
        "trace-ascii", "Dump all that is sent and received, as text",
        .value("file") { $0.console.trace = .dump(path: try $1.nonEmpty(), hex: false) }),
      Option(
        "trace-time", "Put the time on each line of -v or a trace",
        .toggle { $0.console.tracesTime = $1 }),
      Option(
        "trace-ids", "Put [TRANSFER-CONNECTION] on each such line", needsWholeName: true,
        .toggle { $0.console.tracesIDs = $1 }),
      Option(
        "trace-config", "Choose what a trace shows: ids, time, all, ...",
        detail: """
          Separate names with commas, and put - before one to leave it out. Any but these three names
          a component of libcurl, such as http/2, which a libcurl before 8.3 ignores with a warning.
          """, needsWholeName: true,
        .value("list") { $0.console.configureTrace($1) }),
      Option(
        "stderr", "Write messages to this file; - is stdout",
        .value("file") { $0.console.errorFile = try $1.nonEmpty() }),
      Option(
        "progress-bar", "#", "Show progress as a plain bar", .toggle { $0.console.meterIsBar = $1 }),
      Option(
        "no-progress-meter", "Show no meter, but keep the messages",
        .toggle { $0.console.showsMeter = !$1 }),
      Option(
        "config", "K", "Read more options from this file",
        detail: #"""
          Each line holds one flag and its value, and a line that starts with # is a comment. A long
          flag may drop its dashes, and then = or : may follow it. Put a value that holds spaces in
          double quotes, where \\, \", \t, \n, \r and \v are escapes. - reads standard input. UTF-8
          and UTF-16 are both read, with any line ends.

            resolver = cloudflare
            header = "Accept: application/json"
            url = https://example.com/
          """#, .config),
      // The parser looks for this one before it reads anything.
      Option(
        "disable", "q", "Skip .curlrc and ipcurl's config file",
        detail: """
          It may stand anywhere on the command line. Files named by -K are still read. Under the name
          curl it skips only .curlrc, so that the user's resolver holds.
          """, .trigger { _ in }),
      Option(
        "next", ":", "Give the URLs that follow options of their own",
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
          """#, isSecret: true,
        .value("name=text|@file") { try $0.variables.define($1) }),
      Option(
        "help", "h", "Show help: all, a category, or one --flag",
        .trigger { $0.infoCommand = .help(topic: nil) }),
      Option("manual", "M", "Show the whole manual", .trigger { $0.infoCommand = .manual }),
      Option("version", "V", "Show versions and features", .trigger { $0.infoCommand = .version }),
      Option(
        "generate", "Print the man page, or completions for a shell",
        detail: """
          The kind is man, bash, zsh or fish.

            source <(ipcurl --generate bash)
          """,
        .value("kind") { $0.infoCommand = .generate($1) }),
    ])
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
