import Base
import Glibc
import IPCurlCLI

File.reserveStandardDescriptors()
Signals.ignoreWriteSignals()

let code = Command.run(
  Arguments.all, environment: Environment(), conceal: Arguments.conceal(at:))

Signals.reraise()
// Nothing is buffered, and the libraries' exit handlers take a twentieth of a short run.
_exit(code)
