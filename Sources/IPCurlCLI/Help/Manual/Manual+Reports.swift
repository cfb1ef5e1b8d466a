extension Manual {
  static var reports: [Block] {
    Block.prose(
      """
      --lookup, --compare, --probe, --watch and --summarize print a report on standard output in place of a
      body. An ordinary transfer reports on standard error. --report picks the format; without it,
      a --report-file that ends in .json, .csv, .xml, .prom, .md or .html picks its own. JSON is one line for
      each name, URL or round, with its time in UTC and with lengths in milliseconds.

      A transfer's time is split into the phases dns, connect, tls, wait and transfer, each summed
      over the redirects; together they make total. ttfb runs from the start to the first byte of
      the last reply. --budget takes any of these seven, and fails if the phase was never reached.

      A failed --expect check or budget exits 110, as does a probe that finds a bad address. A
      transfer that fails keeps its own code.

      A probe's verdict is ok, degraded (an address is bad, or fails a check), down (none serves) or
      hijack-suspected. The last needs evidence: while one source's addresses serve the name with a
      valid certificate, all those of another show a wrong certificate or are 0.0.0.0, or all those
      of the baseline refuse or are silent. Over plain HTTP, the evidence is another reply from the
      baseline's address. The report names the source, and gives a command that avoids it.
      """)
  }
}
