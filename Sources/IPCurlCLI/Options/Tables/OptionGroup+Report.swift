import Base
import Diagnostics
import HTTPDNS

extension OptionGroup {
  static let reports = OptionGroup(
    name: "report", title: "Reports and checks", isOurs: true,
    options: [
      Option(
        "lookup", "Resolve and cache the names; make no request",
        .trigger { try $0.choose(.lookup) }),
      Option(
        "all", "With --lookup or --compare, ask each resolver",
        .toggle { $0.operation.diagnostics.asksAll = $1 }),
      Option(
        "timing", "Draw each hop's phases after the transfer",
        .toggle { $0.operation.diagnostics.showsTiming = $1 }),
      Option(
        "compare", "Time the request direct and IP-direct", .trigger { try $0.choose(.compare) }),
      Option(
        "runs", "Rounds of --compare (default 20), --probe or --watch",
        .value("num") { $0.operation.diagnostics.runs = try $1.integer(in: 1...Int(Int32.max)) }),
      Option(
        "probe", "Send the request to every address, and judge each",
        .trigger { try $0.choose(.probe) }),
      Option(
        "watch", "Repeat the transfer or the probe at this interval",
        .value("seconds") { $0.operation.diagnostics.watchInterval = try $1.seconds() }),
      Option(
        "baseline", "What \"direct\" resolves with (default system)", isSecret: true,
        .value("spec") {
          $0.operation.diagnostics.baseline =
            $1.equalsIgnoringCase("none")
            ? .omitted : .named(try Resolver(spec: $1, environment: $0.variables.environment))
        }),
      Option(
        "repeat-unsafe", "Let a mode or a failed check repeat a POST",
        .toggle { $0.operation.retry.repeatsUnsafe = $1 }),
      Option(
        "expect-status", "Check the final status: 200,3xx",
        .value("list") { try $0.operation.diagnostics.checks.expectStatus($1) }),
      Option(
        "expect-header", "Check that a header holds the text",
        .value("name: text") { try $0.operation.diagnostics.checks.expectHeader($1) }),
      Option(
        "expect-body", "Check that the body holds the text",
        .value("text") { try $0.operation.diagnostics.checks.expectBody($1) }),
      Option(
        "expect-json", "Check one value of a JSON body: .a.b[0]=UP",
        .value("path=value") { try $0.operation.diagnostics.checks.expectJSON($1) }),
      Option(
        "expect-match", "Check that the body matches the pattern",
        .value("regex") { try $0.operation.diagnostics.checks.expect(pattern: $1, isWanted: true) }),
      Option(
        "expect-no-match", "Check that the body does not match the pattern",
        .value("regex") { try $0.operation.diagnostics.checks.expect(pattern: $1, isWanted: false) }
      ),
      Option(
        "expect-sha256", "Check the body's digest",
        .value("hex") { try $0.operation.diagnostics.checks.expectDigest($1) }),
      Option(
        "expect-same", "With --probe, check that all addresses serve the same",
        .toggle { $0.operation.diagnostics.checks.expectSameResponses($1) }),
      Option(
        "expect-address", "Check that the address is in one of these networks",
        .value("cidrs") { try $0.operation.diagnostics.checks.expectAddress($1) }),
      Option(
        "expect-cert-days", "Check that the certificate lasts this many more days",
        .value("days") { try $0.operation.diagnostics.checks.expectCertificateDays($1) }),
      Option(
        "budget", "Check a phase's length: ttfb=300ms",
        .value("phase=time") { try $0.operation.diagnostics.checks.addBudget($1) }),
      Option(
        "report", "Report as text, json, csv, junit, hosts or prometheus",
        .value("format") { settings, name in
          guard
            let format = ReportFormat.all.first(where: { name.equalsIgnoringCase(Bytes($0.name)) })
          else {
            throw name.usageError("one of " + ReportFormat.all.map(\.name).joined(separator: ", "))
          }
          settings.reports.format = format
        }),
      Option(
        "report-file", "Write a report to this file; repeat for more",
        .value("file") { $0.addReportFile(try $1.nonEmpty()) }),
      Option(
        "report-header", "Put this response header in the report",
        .value("name") { settings, text in
          let name = (text.removingSuffix(":") ?? text).trimmed
          guard name.words.count == 1, !name.includes(":") else {
            throw text.usageError("a header's name")
          }
          settings.operation.diagnostics.reportedHeaders.removeAll { $0.equalsIgnoringCase(name) }
          settings.operation.diagnostics.reportedHeaders.append(name)
        }),
      Option(
        "dry-run", "Print the resolvers and requests; send nothing", .toggle { $0.isDryRun = $1 }),
    ])
}

extension Settings {
  fileprivate mutating func choose(_ mode: DiagnosticOptions.Mode) throws(Failure) {
    let earlier = operation.diagnostics.mode
    let isDefault = !layer.isDefault && operation.origins.file(of: [earlier.rawValue]) != nil
    guard earlier == .transfer || earlier == mode || isDefault else {
      throw Failure(.usage, "--lookup, --compare and --probe exclude each other")
    }
    operation.diagnostics.mode = mode
  }
}
