import Base
import Diagnostics
import IPDirect

extension OptionGroup {
  /// The checks among the options of `reports`.
  static let checkOptions = [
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
      "expect-no-header", "Check that the response has no such header",
      detail: """
        It also fails on a status other than 2xx, unless --expect-status allows that. Repeat the flag
        for more.
        """, role: .check,
      .value("name") { $0.operation.diagnostics.checks.expectNoHeader(try $1.nameOfHeader()) }),
    Option(
      "expect-body", "Check that the body holds the text",
      detail: "The text is matched byte for byte. Repeat the flag for more.", role: .check,
      .value("text") { try $0.operation.diagnostics.checks.expectBody($1) }),
    Option(
      "expect-json", "Check one value of a JSON body: .a.b[0]=UP",
      detail: """
        The value at the path is compared by = or ==, by !=, or if it is a number by <, <=, > or >=. A
        missing path fails them all, and != also fails on a status other than 2xx, unless
        --expect-status allows that. A string needs no quotes. Write ["a.b"] for a name with a dot or a
        space. The body may have at most 8 MiB. Repeat the flag for more.

          --expect-json '.queue.length < 100'
        """, role: .check,
      .value("path=value") { try $0.operation.diagnostics.checks.expectJSON($1) }),
    Option(
      "expect-match", "Check that the body matches the pattern",
      detail: """
        The pattern is in the syntax of PCRE2, as for grep -P, and ^ and $ match at each line. It reads
        characters, in the charset that the response declares. The body may have at most 8 MiB. Repeat
        the flag for more.
        """, role: .check,
      .value("regex") { try $0.operation.diagnostics.checks.expect(pattern: $1, isWanted: true) }),
    Option(
      "expect-no-match", "Check that the body does not match the pattern",
      detail: """
        The pattern is as for --expect-match. It also fails if the body did not arrive whole or cannot be
        decoded, and on a status other than 2xx, unless --expect-status allows that.
        """, role: .check,
      .value("regex") { try $0.operation.diagnostics.checks.expect(pattern: $1, isWanted: false) }),
    Option(
      "expect-sha256", "Check the body's digest",
      detail: """
        Write HEX, sha256:HEX, or @FILE for a list that sha256sum wrote. Its line is chosen by the name
        of the output file, or else of the URL.

        Nothing is written until the digest has passed, so a pipe gets nothing and an older file stays
        as it was. Under -C the file grows in place, the digest covers all of it, and a mismatch removes
        it.
        """, role: .check,
      .valueOrFile(.textOrFile("hex|@file"), purpose: "digest file") { settings, argument in
        let digests =
          switch argument {
          case .text(let value): try DigestList(value)
          case .file(let path, let text): try DigestList(text, at: path)
          }
        settings.operation.diagnostics.checks.expect(digests)
      }),
    Option(
      "expect-same", "With --probe, check that all addresses serve the same",
      detail: "An address fails if its status or its body is not the most common one.",
      role: .check, rule: onlyWithProbe,
      .toggle { $0.operation.diagnostics.checks.expectSameResponses($1) }),
    Option(
      "expect-same-header", "With --probe, check that all give this header alike",
      detail: """
        An address fails if its value is not the most common one. If none has the header, all pass.
        Repeat the flag for more.
        """, role: .check, rule: onlyWithProbe,
      .value("name") { $0.operation.diagnostics.checks.expectSameHeader(try $1.nameOfHeader()) }),
    Option(
      "expect-address", "Check that the address is in one of these networks",
      detail: "Separate networks with commas: 192.0.2.0/24,2001:db8::/32.", role: .check,
      .value("cidrs") { try $0.operation.diagnostics.checks.expectAddress($1) }),
    Option(
      "expect-cert-days", "Check that the certificate lasts this many more days",
      detail: """
        It judges the earliest expiry in the verified chain of every HTTPS hop. The last hop must be
        HTTPS. Under -k nothing is verified, so it fails.
        """, role: .check,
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
  ]

  private static func onlyWithProbe(_ settings: Settings, _: Flag) -> Option.Verdict? {
    .only(with: "--probe", settings.mode == .probe)
  }
}
