import Base
import IPCurlCLI

File.reserveStandardDescriptors()
Signals.ignoreWriteSignals()

let code = Command.run(
  Arguments.all, environment: Environment(), conceal: Arguments.conceal(at:))

Signals.reraise()
Process.exit(code: code)
