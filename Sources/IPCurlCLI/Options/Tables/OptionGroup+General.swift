import Base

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
        .toggle { $0.console.trace = $1 ? .verbose : nil }),
      Option(
        "trace", "Dump all that is sent and received, in hex",
        .value("file") { $0.console.trace = .dump(path: try $1.nonEmpty(), hex: true) }),
      Option(
        "trace-ascii", "Dump all that is sent and received, as text",
        .value("file") { $0.console.trace = .dump(path: try $1.nonEmpty(), hex: false) }),
      Option(
        "trace-time", "Put the time on each line of -v or a trace",
        .toggle { $0.console.tracesTime = $1 }),
      Option(
        "stderr", "Write messages to this file; - is stdout",
        .value("file") { $0.console.errorFile = try $1.nonEmpty() }),
      Option(
        "progress-bar", "#", "Show progress as a plain bar", .toggle { $0.console.meterIsBar = $1 }),
      Option(
        "no-progress-meter", "Show no meter, but keep the messages",
        .toggle { $0.console.showsMeter = !$1 }),
      Option("config", "K", "Read more options from this file", .config),
      // The parser looks for this one before it reads anything.
      Option("disable", "q", "Skip .curlrc and ipcurl's config file", .trigger { _ in }),
      Option(
        "next", ":", "Give the URLs that follow options of their own",
        .trigger { $0.startNextOperation() }),
      Option(
        "variable", "Set a variable for {{name}} in --expand-FLAG", isSecret: true,
        .value("name=text|@file") { try $0.variables.define($1) }),
      Option(
        "help", "h", "Show help: all, a category, or one --flag",
        .trigger { $0.errand = .help(topic: nil) }),
      Option("manual", "M", "Show the whole manual", .trigger { $0.errand = .manual }),
      Option("version", "V", "Show versions and features", .trigger { $0.errand = .version }),
      Option(
        "generate", "Print the man page, or bash, zsh or fish completions",
        .value("kind") { $0.errand = .generate($1) }),
    ])
}
