extension Manual {
  static var reports: [Block] {
    Block.prose(
      """
      --lookup, --compare and --probe print a report on standard output in place of a body. An
      ordinary transfer reports on standard error. --report picks the format; without it, a
      --report-file that ends in .json, .csv or .xml picks its own. JSON is one line for each name
      or URL, with times in milliseconds.

      A transfer's time is split into the phases dns, connect, tls, wait and transfer, each summed
      over the redirects; together they make total. ttfb runs from the start to the first byte of
      the last reply. --budget takes any of these seven, and fails if the phase was never reached.

      A failed --expect check or budget exits 110, as does a probe that finds a bad address. A
      transfer that fails keeps its own code.

      A probe's verdict is ok, degraded (some addresses are bad), down (all are) or
      hijack-suspected. The last needs evidence: HTTPDNS's addresses are good, while one that only
      the baseline gave shows a bad certificate or, over plain HTTP, another reply.
      """)
  }

  /// What each flag of the `report` group adds to the section above.
  static let reportDetails: KeyValuePairs<String, String> = [
    "lookup": """
    The arguments are host names; a URL stands for its host. The report gives each one's
    addresses, TTL and resolver. Run it ahead of time to fill the cache.
    """,
    "all": "The answers stand side by side, which shows a resolver that disagrees or fails.",
    "timing": "Each hop shows its address and where that came from. It goes to standard error.",
    "compare": """
    Three routes are timed: direct (by the baseline), httpdns (with a fresh lookup) and cached.
    The report gives each route's phases, and its difference from direct with a 95% interval and
    a verdict: faster, slower, inconclusive or unavailable.
    """,
    "runs": "More runs narrow the interval.",
    "probe": """
    The addresses are those that the baseline or any resolver gives, or those of --ip. Each is
    judged ok, slow, differs, unreachable, bad-certificate or bad-status. The last three exit 110.
    """,
    "baseline":
      "Any spec of --resolver. It stands for the DNS that users would have without HTTPDNS.",
    "repeat-unsafe": "Without it, any method but GET, HEAD and OPTIONS exits 2 before it is sent.",
    "expect-status": "Separate codes and classes with commas. Any other status exits 110.",
    "expect-header": "Repeat it for more. With no text, the header only has to be there.",
    "expect-body": "The text is matched byte for byte. Repeat the flag for more.",
    "expect-address": "Separate networks with commas: 192.0.2.0/24,2001:db8::/32.",
    "expect-cert-days":
      "It judges the certificate of the last hop, and exits 110 if that ends sooner.",
    "budget": """
    The phase is dns, connect, tls, wait, transfer, ttfb or total, and the time needs its unit, ms
    or s. Repeat the flag for more phases. Under --compare the median is judged.
    """,
    "report": """
    A transfer's report goes to standard error. That of --lookup, --compare or --probe goes to
    standard output.
    """,
    "report-file": "Without --report, an ending of .json, .csv or .xml picks the format.",
    "dry-run":
      "Secrets are masked, and no file is written. Use it to see what a config adds up to.",
  ]
}
