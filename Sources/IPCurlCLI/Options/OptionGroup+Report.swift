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
          one that disagrees or fails. Under --compare, each resolver gets a route of its own.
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
          difference from direct with a 95% interval. It ends with the success rates, and the cache hit
          rate from which HTTPDNS pays.
          """, role: .mode, traits: .inShortHelp,
        .trigger { try $0.choose(.compare) }),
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
        "watch", "Repeat the transfer or the probe at this interval",
        detail: """
          The time is in seconds, or has a unit: ms, s, m, h or d.

          Each round makes a new connection, discards the body, and prints one line that marks a new
          address, verdict, status or certificate. Ctrl-C or --runs ends it with the loss, median and p95
          of each address. It exits 110 if any round failed. A 5xx fails a round, unless --expect-status
          allows it.

            --watch 5 --report-file site.prom https://example.com/
          """, role: .mode,
        rule: { settings, _ in
          guard settings.earlierOperations.isEmpty else {
            return .refused("it cannot be used with --next")
          }
          return .only(with: "a transfer or --probe", [.transfer, .probe].contains(settings.mode))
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
            options.mode == .lookup ? options.asksAll || isOmitted : options.mode != .transfer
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
        "report", "Report as text, json, csv, junit, hosts or prometheus",
        detail: """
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
          An ending of .json, .csv, .xml or .prom picks the format, unless there is only one file and
          --report is given. Failed checks are then named on standard error. A hosts or prometheus file
          is replaced by rename, under --watch after each round. Any file keeps its earlier contents until
          the new report has text.
          """,
        .value(.outputFile) { $0.addReportFile(try $1.nonEmpty()) }),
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
      throw Failure(.usage, "--lookup, --compare and --probe exclude each other")
    }
    operation.diagnostics.mode = mode
  }
}
