import Base
import Diagnostics
import IPDirect

extension ResponseWriter {
  /// Puts together the way out for one URL's responses. Only the file of `-D` is opened.
  convenience init(for request: Request, to target: Target, of batch: Batch, context: JobContext)
    throws(Failure)
  {
    let settings = batch.operation.output
    var rules = batch.resumptionRules
    rules.isPlainGET = request.isPlainGET
    let output = OutputFile(for: target, url: request.url, settings: settings)
    let resumption = output.firstResumption(
      under: settings.resume, rules: rules, isConditional: request.isConditional)
    if resumption.offset > 0 { output.appendToEarlierBytes() }
    let sink = BodySink(
      output,
      writer: QueuedWriter(in: context.console.output, letsReaderLeave: !settings.isUnbuffered),
      hasDigest: rules.hasDigest, temporaryDirectory: context.temporaryDirectory)
    let isOnTerminal = output.isStandardOutput && context.terminal != nil
    let headers = HeaderWriter(
      to: sink, headerFile: try context.files.headerFile(for: batch),
      includesHeaders: rules.includesHeaders, isOnTerminal: isOnTerminal,
      usesBold: context.stylesHeaders && context.terminal?.usesColour == true)
    self.init(
      to: sink, headers: headers, resumption: resumption, batch: batch,
      refusesBinary: isOnTerminal && target.place == .standardOutput)
  }
}
