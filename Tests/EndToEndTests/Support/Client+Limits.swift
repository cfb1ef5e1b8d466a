import Lab

extension Client {
  /// The same user, whose runs start from a shell script in which `"$@"` is the command.
  func running(in script: String) -> Client {
    var client = self
    client.program = ["sh", "-c", script, "sh"] + program
    return client
  }

  /// With 128 MiB for data, past which the run fails to allocate. AddressSanitizer needs far more,
  /// so under it the tests run without the cap.
  var withLittleMemory: Client {
    Self.sanitizerReports == nil ? running(in: #"ulimit -d 131072 && exec "$@""#) : self
  }
}
