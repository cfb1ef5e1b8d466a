import Base
import Diagnostics

extension OptionGroup {
  static let reports = OptionGroup(
    name: "report", title: "Reports and checks", role: .ownWork,
    traits: [.needsWholeName, .needsOwnProcess],
    options: [
      Option(
        "lookup", "Resolve and cache the names; make no request",
        detail: """
          The arguments are host names; a URL stands for its host. The report gives each one's
          addresses, TTL and resolver. Run it ahead of time to fill the cache.
          """, role: .mode, traits: .inShortHelp,
        .trigger { try $0.choose(.lookup) }),
      Option(
        "all", "With --lookup or --compare, ask each resolver",
        detail: """
          Under --lookup, the answers of each resolver and of the baseline stand side by side, which shows
          one that disagrees or fails. Under --compare, each resolver gets routes of its own, and they are ranked.
          """,
        rule: { settings, _ in
          .only(with: "--lookup or --compare", [.lookup, .compare].contains(settings.mode))
        },
        .toggle { $0.operation.diagnostics.asksAll = $1 }),
      Option(
        "timing", "Draw each hop's phases after the transfer",
        detail: "Each hop shows its address and where that came from. It goes to standard error.",
        rule: { settings, _ in
          .only(with: "an ordinary transfer", settings.mode == .transfer)
        },
        .toggle { $0.operation.diagnostics.showsTiming = $1 }),
      Option(
        "compare", "Time the request direct and IP-direct",
        detail: """
          The routes are direct (by the baseline), httpdns (a fresh lookup), cached, kept (a fresh lookup
          on an open connection) and, under --ip, pinned. The report gives each route's phases and its
          difference from direct with a 95% interval. Its conclusion says what to do, by three effects:
          whether requests succeed, whether the address is a better server, and how long a fresh lookup
          takes. Several URLs end with one table and one conclusion.
          """, role: .mode, traits: .inShortHelp,
        .trigger { try $0.choose(.compare) }),
      Option(
        "summarize", "Pool the JSON reports in these files; send nothing",
        detail: """
          The arguments are files with the JSON of --compare or --watch, and - is standard input. Their
          samples are pooled by URL and label, and a record that occurs twice counts once. A line that
          cannot be read is named and skipped.

            --summarize study.json --report-file study.html
          """, role: .mode,
        .trigger { try $0.choose(.summarize) }),
      Option(
        "runs", "Rounds of --compare (default 20), --probe or --watch",
        detail: """
          Under --compare, more runs narrow the interval. Under --probe, every address must be good in
          every round. --watch ends after that many rounds. Without --watch the limit is 10,000.
          """,
        rule: { settings, _ in
          let options = settings.operation.diagnostics
          guard options.watchInterval != nil || options.runs ?? 0 <= DiagnosticOptions.runLimit
          else {
            return .refused("without --watch, there may be at most 10,000")
          }
          return .only(with: "--compare, --probe or --watch", options.repeatsRequest)
        },
        .value("num") { $0.operation.diagnostics.runs = try $1.integer(in: 1...Int(Int32.max)) }),
      Option(
        "probe", "Send the request to every address, and judge each",
        detail: """
          The addresses are those that the baseline or any resolver gives, or those of --ip. Each is
          judged ok, slow, differs, unreachable, bad-certificate, bad-status or failed-check. The last four
          exit 110. A name without a scheme is tried over HTTPS first. Under --retry, an address that has
          failed is probed again while its TTL lasts, and must then pass three times in a row.
          """, role: .mode, traits: .inShortHelp,
        .trigger { try $0.choose(.probe) }),
      Option(
        "watch", "Repeat a transfer, probe or comparison at this interval",
        detail: """
          The time is in seconds, or has a unit: ms, s, m, h or d.

          Each round makes a new connection, discards the body, and prints one line that marks a new
          address, verdict, status or certificate. Ctrl-C or --runs ends it with the loss, median and p95
          of each address. It exits 110 if any round failed. A 5xx fails a round, unless --expect-status
          allows it. With --compare, each round takes one sample of each route.

            --watch 5 --report-file site.prom https://example.com/
          """, role: .mode,
        rule: { settings, _ in
          guard settings.earlierOperations.isEmpty else {
            return .refused("it cannot be used with --next")
          }
          return .only(
            with: "a transfer, --probe or --compare",
            [.transfer, .probe, .compare].contains(settings.mode))
        },
        .value("time") { $0.operation.diagnostics.watchInterval = try $1.time() }),
      Option(
        "baseline", "What \"direct\" resolves with (default system)",
        detail: """
          Any spec of --resolver. It stands for the DNS that users would have without HTTPDNS. none leaves
          it out of a probe or a lookup.
          """, traits: .secret,
        rule: { settings, _ in
          let options = settings.operation.diagnostics
          let isOmitted = options.baseline == nil
          if options.mode == .compare, isOmitted {
            return .refused("--compare needs one for its direct route")
          }
          let isUsed =
            options.mode == .lookup
            ? options.asksAll || isOmitted : [.compare, .probe].contains(options.mode)
          return .only(with: "--compare, --probe or --lookup --all", isUsed)
        },
        .value(.words("spec", specWords + ["none"])) {
          let isNone = $1.equalsIgnoringCase("none")
          $0.operation.baselineSpec = isNone ? nil : $1
          $0.operation.diagnostics.baseline = isNone ? nil : .system
        }),
      Option(
        "repeat-unsafe", "Let a mode or a failed check repeat a POST",
        detail: """
          It is about every method but GET, HEAD and OPTIONS. Without it, --compare, --probe and --watch
          exit 2 before such a request is sent, and --retry does not repeat one after a failed check.
          """,
        rule: { settings, _ in
          let options = settings.operation.diagnostics
          guard options.isOrdinary, !options.checks.isEmpty else {
            return .only(with: "a check, --compare, --probe or --watch", options.repeatsRequest)
          }
          return settings.operation.retry.limit == 0 ? .idle("without --retry") : nil
        },
        .toggle { $0.operation.retry.repeatsUnsafe = $1 }),
    ] + checkOptions + [
      Option(
        "report", "Report as text, json, csv, html or another format",
        detail: """
          The formats are text, json, csv, junit, hosts, prometheus, markdown and html. html is for
          --compare and --summarize, and is one file with no script and nothing to fetch.

          A transfer's report goes to standard error. That of any other mode goes to standard output.
          hosts gives lines of ADDRESS NAME: from --probe, the good addresses with a valid certificate,
          the fastest first. prometheus is the text exposition format.
          """,
        .value(.words("format", ReportFormat.all.map(\.name))) { settings, name in
          guard
            let format = ReportFormat.all.first(where: { name.equalsIgnoringCase(Bytes($0.name)) })
          else {
            throw name.usageError("one of " + ReportFormat.all.map(\.name).joined(separator: ", "))
          }
          settings.reports.format = format
        }),
      Option(
        "report-file", "Write a report to this file; repeat for more",
        detail: """
          An ending of .json, .csv, .xml, .prom, .md or .html picks the format, unless there is only one file and
          --report is given. Failed checks are then named on standard error. A hosts or prometheus file
          is replaced by rename, under --watch after each round. Any file keeps its earlier contents until
          the new report has text.
          """,
        .value(.outputFile) { $0.addReportFile(try $1.nonEmpty()) }),
      Option(
        "report-append", "Add the report's lines to this file",
        detail: """
          It is like --report-file, for JSON and CSV, and JSON is the default. Several processes may
          share the file.

            --compare --watch 60 --label office --report-append a.json URL
          """,
        rule: { settings, _ in
          settings.mode == .summarize ? .refused("a summary is no record to add to others") : nil
        },
        .value(.outputFile) { $0.addReportFile(try $1.nonEmpty(), appends: true) }),
      Option(
        "label", "Name the place or network in the report",
        detail: """
          It is label in JSON, CSV and Prometheus, and --summarize keeps the labels apart. Under
          --summarize it names the records that have none.
          """,
        rule: { settings, _ in
          let isShown =
            [.compare, .summarize].contains(settings.mode)
            || settings.reports.outputs.contains {
              $0.format.hasLines || $0.format.name == "prometheus"
            }
          return isShown ? nil : .idle("without a json, csv or prometheus report")
        },
        .value("text") { $0.reports.label = try $1.nonEmpty().string }),
      Option(
        "report-header", "Put this response header in the report",
        detail: "A probe shows it for each address. Cookies are masked. Repeat the flag for more.",
        role: .check,
        .value("name") { settings, text in
          let name = try text.nameOfHeader()
          settings.operation.diagnostics.reportedHeaders.removeAll { $0.equalsIgnoringCase(name) }
          settings.operation.diagnostics.reportedHeaders.append(name)
        }),
      Option(
        "dry-run", "Print the resolvers and requests; send nothing",
        detail:
          "Secrets are masked, and no file is written. Use it to see what a config adds up to.",
        role: .everyMode, .toggle { $0.isDryRun = $1 }),
    ])
}

extension Settings {
  fileprivate mutating func choose(_ mode: DiagnosticOptions.Mode) throws(Failure) {
    let earlier = operation.diagnostics.mode
    let isDefault = !layer.isDefault && operation.hasDefault(earlier.rawValue)
    guard earlier == .transfer || earlier == mode || isDefault else {
      throw Failure(.usage, "--lookup, --compare, --probe and --summarize exclude each other")
    }
    operation.diagnostics.mode = mode
  }
}
