import Base
import Diagnostics
import IPDirect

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
          judged ok, slow, differs, unreachable, bad-certificate or bad-status. The last three exit 110.
          """, role: .mode, traits: .inShortHelp,
        .trigger { try $0.choose(.probe) }),
      Option(
        "watch", "Repeat the transfer or the probe at this interval",
        detail: """
          The time is in seconds, or has a unit: ms, s, m, h or d.

          Each round makes a new connection, discards the body, and prints one line that marks a new
          address, verdict, status or certificate. Ctrl-C or --runs ends it with the loss, median and p95
          of each address. It exits 110 if any round failed.

            --watch 5 -f --report-file site.prom https://example.com/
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
      Option(
        "expect-status", "Check the final status: 200,3xx",
        detail: "Separate codes and classes with commas. Any other status exits 110.", role: .check,
        traits: .inShortHelp,
        .value("list") { try $0.operation.diagnostics.checks.expectStatus($1) }),
      Option(
        "expect-header", "Check that a header holds the text",
        detail: "Repeat it for more. With no text, the header only has to be there.", role: .check,
        .value("name: text") { try $0.operation.diagnostics.checks.expectHeader($1) }),
      Option(
        "expect-body", "Check that the body holds the text",
        detail: "The text is matched byte for byte. Repeat the flag for more.", role: .check,
        .value("text") { try $0.operation.diagnostics.checks.expectBody($1) }),
      Option(
        "expect-json", "Check one value of a JSON body: .a.b[0]=UP",
        detail: """
          PATH=VALUE passes if the value at the path is exactly that, and PATH!=VALUE if it is another. A
          missing path fails both. A string needs no quotes. Write ["a.b"] for a name with a dot or a
          space. The body may have at most 8 MiB. Repeat the flag for more.
          """, role: .check,
        .value("path=value") { try $0.operation.diagnostics.checks.expectJSON($1) }),
      Option(
        "expect-match", "Check that the body matches the pattern",
        detail: """
          The pattern is a POSIX extended expression, in which ^ and $ match at each line, as in grep -E.
          The body may have at most 8 MiB. Repeat the flag for more.
          """, role: .check,
        .value("regex") { try $0.operation.diagnostics.checks.expect(pattern: $1, isWanted: true) }),
      Option(
        "expect-no-match", "Check that the body does not match the pattern",
        detail: "The pattern is as for --expect-match. A body that did not arrive whole fails.",
        role: .check,
        .value("regex") { try $0.operation.diagnostics.checks.expect(pattern: $1, isWanted: false) }
      ),
      Option(
        "expect-sha256", "Check the body's digest",
        detail: """
          Nothing is written until the digest has passed, so a pipe gets nothing and an older file stays
          as it was. Under -C the file grows in place, the digest covers all of it, and a mismatch removes
          it.
          """, role: .check,
        .value("hex") { try $0.operation.diagnostics.checks.expectDigest($1) }),
      Option(
        "expect-same", "With --probe, check that all addresses serve the same",
        detail: "An address fails if its status or its body is not the most common one.",
        role: .check,
        rule: { settings, _ in
          .only(with: "--probe", settings.mode == .probe)
        },
        .toggle { $0.operation.diagnostics.checks.expectSameResponses($1) }),
      Option(
        "expect-address", "Check that the address is in one of these networks",
        detail: "Separate networks with commas: 192.0.2.0/24,2001:db8::/32.", role: .check,
        .value("cidrs") { try $0.operation.diagnostics.checks.expectAddress($1) }),
      Option(
        "expect-cert-days", "Check that the certificate lasts this many more days",
        detail: "It judges the certificate of every HTTPS hop. The last hop must be HTTPS.",
        role: .check,
        .value("days") { try $0.operation.diagnostics.checks.expectCertificateDays($1) }),
      Option(
        "budget", "Check a phase's length: ttfb=300ms",
        detail: """
          The phase is dns, connect, tls, wait, transfer, ttfb or total, and the time needs a unit, such
          as ms or s. Repeat the flag for more phases. Under --compare the median is judged.
          """, role: .check,
        .value(.words("phase=time", Phase.allCases.map { $0.rawValue + "=" })) {
          try $0.operation.diagnostics.checks.addBudget($1)
        }),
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
          let name = (text.removingSuffix(":") ?? text).trimmed
          guard name.words.count == 1, !name.includes(":") else {
            throw text.usageError("a header's name")
          }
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
