extension Manual {
  /// The flags that `ipcurl-warm` reads itself, and so are not in the option table.
  static let warmFlags: KeyValuePairs<String, String> = [
    "warm-status": "List your workers, each as its process and idle or busy",
    "warm-stop": "End your workers; a busy one finishes its call first",
  ]

  static var warmConnections: [Block] {
    Block.prose(
      """
      ipcurl-warm takes ipcurl's command line and gives its results. It hands the work to a
      background worker, which keeps connections open between calls. No cookie, login or trust
      decision passes from one call to the next. A call that a worker cannot run faithfully, such as
      one with -v, a prompt or a report, runs as plain ipcurl. ipcurl itself never starts a worker.

      These two flags stand alone, and only ipcurl-warm has them:
      """) + warmFlags.map { .term("--\($0.key)", [.paragraph("\($0.value).")]) }
  }
}
