import Base
import Diagnostics
import IPDirect

/// What all the jobs of a run work with.
final class JobContext {
  let client: Client
  let console: Console
  let reporter: Reporter
  let files: BatchFiles
  /// Standard output, if it is a terminal.
  let terminal: Terminal?
  let stylesHeaders: Bool
  /// Writes the output of `-w`, `--etag-save -` and `-c -`, which no job waits for.
  let summaryWriter: QueuedWriter
  /// Where a large body for a stream is held back.
  let temporaryDirectory: Bytes

  init(
    client: Client, console: Console, reporter: Reporter, terminal: Terminal?,
    stylesHeaders: Bool
  ) {
    self.client = client
    temporaryDirectory = client.environment["TMPDIR"] ?? HeldBytes.usualDirectory
    self.console = console
    self.reporter = reporter
    summaryWriter = QueuedWriter(in: console.output, letsReaderLeave: true)
    files = BatchFiles(client: client, console: console, summaryWriter: summaryWriter)
    self.terminal = terminal
    self.stylesHeaders = stylesHeaders
  }
}
