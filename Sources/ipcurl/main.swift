import Base
import IPCurlCLI

File.reserveStandardDescriptors()
Signals.ignoreWriteSignals()

let code = Command.run(
  Arguments.all, calledAs: Arguments.programName, environment: Environment(),
  conceal: Arguments.conceal(at:))

Signals.reraise()
Process.exit(code: code)
