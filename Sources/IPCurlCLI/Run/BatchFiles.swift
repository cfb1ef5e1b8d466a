import Base
import Connect
import IPDirect

/// The files that all the transfers of an operation share: the `-D` file, the cookie files and jar,
/// and the HSTS file. They are read before its first transfer and written after its last.
final class BatchFiles {
  private unowned let session: Session
  /// The batches that have begun, and have not been saved.
  private var open: [Batch] = []
  private var headerFiles: [ObjectIdentifier: File] = [:]

  init(of session: Session) { self.session = session }

  /// Does nothing for the batch that was opened last.
  func open(_ batch: Batch) throws(Failure) {
    guard open.last !== batch else { return }
    try session.client.loadFiles(of: batch.operation)
    open.append(batch)
  }

  func headerFile(for batch: Batch) throws(Failure) -> File? {
    guard let path = batch.operation.output.headerFile else { return nil }
    if path == "-" { return .standardOutput }
    if path == "%" { return session.console.file }
    if let file = headerFiles[ObjectIdentifier(batch)] { return file }
    let file = try Failure.prefixing("Cannot write headers to '\(path)'", code: .writeError) {
      try File(path, .truncate)
    }
    headerFiles[ObjectIdentifier(batch)] = file
    return file
  }

  /// Saves and closes the files of the batches that have finished. Returns the failure of each jar
  /// that could not be written.
  func close(where hasFinished: (Batch) -> Bool) -> [Failure] {
    var failures: [Failure] = []
    for batch in open where hasFinished(batch) {
      open.removeAll { $0 === batch }
      headerFiles[ObjectIdentifier(batch)] = nil
      do {
        try batch.operation.cookieJar.map(saveCookies)
      } catch {
        failures.append(error)
      }
      do {
        try session.client.hsts?.save()
      } catch {
        // As in curl, this fails no transfer: the servers will send their headers again.
        session.console.warn(error.message)
      }
    }
    return failures
  }

  private func saveCookies(to path: Bytes) throws(Failure) {
    // A path such as /dev/stdout is written directly, and must come after what is queued for that pipe.
    if path != "-", FileSystem.replaceableFile(at: path) == nil { session.console.output.drain() }
    guard path == "-" else { return try session.client.cookies.save(to: path) }
    let jar = try session.client.cookies.jarText()
    try session.summaryWriter.write(
      jar, to: .standardOutput, subject: "Failure writing the cookies")
  }
}

extension Client {
  /// Adds the operation's cookies and HSTS hosts to those that the command has so far.
  func loadFiles(of operation: Operation) throws(Failure) {
    for path in operation.cookieFiles {
      try cookies.load(path, dropsSessionCookies: operation.dropsSessionCookies, warn: log.warn)
    }
    if let path = operation.hstsFile { try hsts?.load(path, warn: log.warn) }
    if let path = operation.request.altSvcFile { AltSvcFile(at: path).warnings.forEach(log.warn) }
  }
}
