extension Manual {
  static var reports: [Block] {
    Block.prose(
      """
      --lookup, --compare, --probe and --watch print a report on standard output in place of a
      body. An ordinary transfer reports on standard error. --report picks the format; without it,
      a --report-file that ends in .json, .csv, .xml or .prom picks its own. JSON is one line for
      each name, URL or round, with its time in UTC and with lengths in milliseconds.

      A transfer's time is split into the phases dns, connect, tls, wait and transfer, each summed
      over the redirects; together they make total. ttfb runs from the start to the first byte of
      the last reply. --budget takes any of these seven, and fails if the phase was never reached.

      A failed --expect check or budget exits 110, as does a probe that finds a bad address. A
      transfer that fails keeps its own code.

      A probe's verdict is ok, degraded (some addresses are bad), down (all are) or
      hijack-suspected. The last needs evidence: while one source's addresses serve the name with a
      valid certificate, all those of another show a wrong certificate or are 0.0.0.0, or all those
      of the baseline refuse or are silent. Over plain HTTP, the evidence is another reply from the
      baseline's address. The report names the source, and gives a command that avoids it.
      """)
  }

  /// What each flag of the `report` group adds to the section above.
  static let reportDetails: KeyValuePairs<String, String> = [
    "lookup": """
    The arguments are host names; a URL stands for its host. The report gives each one's
    addresses, TTL and resolver. Run it ahead of time to fill the cache.
    """,
    "all": """
    Under --lookup, the answers of each resolver and of the baseline stand side by side, which shows
    one that disagrees or fails. Under --compare, each resolver gets a route of its own.
    """,
    "timing": "Each hop shows its address and where that came from. It goes to standard error.",
    "compare": """
    The routes are direct (by the baseline), httpdns (a fresh lookup), cached, kept (a fresh lookup
    on an open connection) and, under --ip, pinned. The report gives each route's phases and its
    difference from direct with a 95% interval. It ends with the success rates, and the cache hit
    rate from which HTTPDNS pays.
    """,
    "runs": """
    Under --compare, more runs narrow the interval. Under --probe, every address must be good in
    every round. --watch ends after that many rounds. Without --watch the limit is 10,000.
    """,
    "watch": """
    Each round makes a new connection, discards the body, and prints one line that marks a new
    address, verdict, status or certificate. Ctrl-C or --runs ends it with the loss, median and p95
    of each address. It exits 110 if any round failed.

      --watch 5 -f --report-file site.prom https://example.com/
    """,
    "probe": """
    The addresses are those that the baseline or any resolver gives, or those of --ip. Each is
    judged ok, slow, differs, unreachable, bad-certificate or bad-status. The last three exit 110.
    """,
    "baseline":
      """
    Any spec of --resolver. It stands for the DNS that users would have without HTTPDNS. none leaves
    it out of a probe or a lookup.
    """,
    "repeat-unsafe": """
    It is about every method but GET, HEAD and OPTIONS. Without it, --compare, --probe and --watch
    exit 2 before such a request is sent, and --retry does not repeat one after a failed check.
    """,
    "expect-status": "Separate codes and classes with commas. Any other status exits 110.",
    "expect-header": "Repeat it for more. With no text, the header only has to be there.",
    "expect-body": "The text is matched byte for byte. Repeat the flag for more.",
    "expect-json": """
    PATH=VALUE passes if the value at the path is exactly that, and PATH!=VALUE if it is another. A
    missing path fails both. A string needs no quotes. Write ["a.b"] for a name with a dot or a
    space. The body may have at most 8 MiB. Repeat the flag for more.
    """,
    "expect-match": """
    The pattern is a POSIX extended expression, in which ^ and $ match at each line, as in grep -E.
    The body may have at most 8 MiB. Repeat the flag for more.
    """,
    "expect-no-match":
      "The pattern is as for --expect-match. A body that did not arrive whole fails.",
    "expect-sha256": """
    Nothing is written until the digest has passed, so a pipe gets nothing and an older file stays
    as it was. Under -C the file grows in place, the digest covers all of it, and a mismatch removes
    it.
    """,
    "expect-same": "An address fails if its status or its body is not the most common one.",
    "expect-address": "Separate networks with commas: 192.0.2.0/24,2001:db8::/32.",
    "expect-cert-days":
      "It judges the certificate of every HTTPS hop. The last hop must be HTTPS.",
    "budget": """
    The phase is dns, connect, tls, wait, transfer, ttfb or total, and the time needs its unit, ms
    or s. Repeat the flag for more phases. Under --compare the median is judged.
    """,
    "report": """
    A transfer's report goes to standard error. That of any other mode goes to standard output.
    hosts gives lines of ADDRESS NAME: from --probe, the good addresses with a valid certificate,
    the fastest first. prometheus is the text exposition format.
    """,
    "report-file": """
    An ending of .json, .csv, .xml or .prom picks the format, unless there is only one file and
    --report is given. Failed checks are then named on standard error. A hosts or prometheus file
    is replaced by rename, under --watch after each round. Any file keeps its earlier contents until
    the new report has text.
    """,
    "report-header":
      "A probe shows it for each address. Cookies are masked. Repeat the flag for more.",
    "dry-run":
      "Secrets are masked, and no file is written. Use it to see what a config adds up to.",
  ]
}
