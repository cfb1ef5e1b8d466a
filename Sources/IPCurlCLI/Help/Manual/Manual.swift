import Base

/// All that `--manual` and the man page say.
enum Manual {
  static var sections: [Block] {
    [
      .section(
        "Name", [.paragraph("ipcurl, ipcurl-warm - fetch URLs from addresses that HTTPDNS gives")]),
      .section(
        "Synopsis",
        [
          .example([
            "ipcurl [options] URL...", "ipcurl --lookup NAME...",
            "ipcurl [options] --exec COMMAND [ARGUMENT...]", "ipcurl-warm [options] URL...",
          ])
        ]),
      .section("Description", description),
      .section("Where an address comes from", addressRules),
      .section("Resolvers", resolverChain + resolverSpecs),
      .section("Reports and checks", reports),
      .section("Warm connections", warmConnections),
      .section("Options", spelling + groups + [.subsection("Refused options", refusals)]),
      .section("Write-out variables", variables),
      .section("Examples", examples),
      .section("Exit status", exitCodes),
      .section("Environment", environment),
      .section("Files", files),
      .section("See also", [.paragraph("curl(1), hosts(5), resolv.conf(5)")]),
    ]
  }

  private static var description: [Block] {
    Block.prose(
      """
      ipcurl is an HTTP and HTTPS client that takes curl's command line. It asks an HTTPDNS service
      for each host's addresses and connects straight to them, so a local DNS server that is slow,
      broken or lying has no say. The URL is not rewritten: the Host header, SNI, cookies and the
      certificate check all use its name, on the first request and on every redirect.

      A URL without a scheme is taken as http. Lists and ranges in a URL stand for one transfer
      each, unless -g is given:

        'https://{eu,us}.example.com/log[01-31].txt'
        'https://example.com/page[0-100:10]'

      Transfers run in order and share connections and lookups. Bodies go to standard output, and
      messages to standard error. A progress meter shows unless the body goes to the terminal.
      """)
  }

  private static var warmConnections: [Block] {
    Block.prose(
      """
      ipcurl-warm takes ipcurl's command line and gives its results. It hands the work to a
      background worker, which keeps connections open between calls. No cookie, login or trust
      decision passes from one call to the next. A call that a worker cannot run faithfully, such as
      one with -v, a prompt or a report, runs as plain ipcurl. ipcurl itself never starts a worker.

      These two flags stand alone, and only ipcurl-warm has them:
      """) + OptionGroup.warmOptions.map(\.manualEntry)
  }

  private static var spelling: [Block] {
    Block.prose(
      """
      Options and URLs may come in any order, and -- ends the options. Letters combine, as in
      -fsSLo FILE. A long option takes its value as the next word or after =. A switch has an
      opposite: --no-location undoes --location, and --clobber undoes --no-clobber.
      """)
  }

  static var variables: [Block] {
    [.paragraph("Write a variable as %{NAME}. After redirects, it tells of the last hop.")]
      + Block.terms(WriteOutVariables.meanings)
  }

  private static var groups: [Block] {
    OptionTable.groups.map { .subsection($0.title, $0.options.map(\.manualEntry)) }
  }

  private static var refusals: [Block] {
    let kinds: [(String, (Option) -> Bool)] = [
      ("These options of curl's end the run with exit code 2.", { $0.isRefused(by: .curl) }),
      (
        "So do these, but under the name curl they only draw a warning.",
        { $0.isRefused(by: .ipcurl) && !$0.isRefused(by: .curl) }
      ),
      ("These do nothing in curl either, and draw a warning.", { !$0.isRefused(by: .ipcurl) }),
    ]
    return kinds.flatMap { lead, isOfKind -> [Block] in
      let options = unsupportedOptions.filter(isOfKind)
      return [.paragraph(lead)]
        + options.map(\.summary.description).uniqued.map { reason in
          let names = options.filter { $0.summary.description == reason }.map { "--\($0.name)" }
          return .paragraph("\(names.sorted().joined(separator: ", ")): \(reason).")
        }
    }
  }
}
