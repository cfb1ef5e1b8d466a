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
        "all", "With --lookup, ask each resolver and the baseline",
        .toggle { $0.operation.diagnostics.asksAll = $1 }),
      Option(
        "timing", "Draw each hop's phases after the transfer",
        .toggle { $0.operation.diagnostics.showsTiming = $1 }),
      Option(
        "compare", "Time the request direct and IP-direct", .trigger { try $0.choose(.compare) }),
      Option(
        "runs", "Samples per route under --compare (default 20)",
        .value("num") { $0.operation.diagnostics.runs = try $1.integer(in: 1...10_000) }),
      Option(
        "probe", "Send the request to every address, and judge each",
        .trigger { try $0.choose(.probe) }),
      Option(
        "baseline", "What \"direct\" resolves with (default system)", isSecret: true,
        .value("spec") {
          $0.operation.diagnostics.baseline = try Resolver(
            spec: $1, environment: $0.variables.environment)
        }),
      Option(
        "repeat-unsafe", "Let --compare and --probe repeat a POST and the like",
        .toggle { $0.operation.diagnostics.repeatsUnsafe = $1 }),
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
        "expect-address", "Check that the address is in one of these networks",
        .value("cidrs") { try $0.operation.diagnostics.checks.expectAddress($1) }),
      Option(
        "expect-cert-days", "Check that the certificate lasts this many more days",
        .value("days") { try $0.operation.diagnostics.checks.expectCertificateDays($1) }),
      Option(
        "budget", "Check a phase's length: ttfb=300ms",
        .value("phase=time") { try $0.operation.diagnostics.checks.addBudget($1) }),
      Option(
        "report", "Report as text, json, csv or junit",
        .value("format") {
          $0.reportFormat = try $1.choice([
            "text": .text, "json": .json, "csv": .csv, "junit": .junit,
          ])
        }),
      Option(
        "report-file", "Write the report to this file",
        .value("file") { $0.reportFile = try $1.nonEmpty() }),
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
