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
  /// Writes the output of `-w` and of `--etag-save -`, which no job waits for.
  let summaryWriter = QueuedWriter()

  init(
    client: Client, console: Console, reporter: Reporter, files: BatchFiles, terminal: Terminal?,
    stylesHeaders: Bool
  ) {
    self.client = client
    self.console = console
    self.reporter = reporter
    self.files = files
    self.terminal = terminal
    self.stylesHeaders = stylesHeaders
  }
}
