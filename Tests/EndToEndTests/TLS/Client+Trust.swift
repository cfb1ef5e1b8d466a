import Lab
import Testing

extension Client {
  /// Sends a request to a new server. On a refusal, not one byte of it may have left.
  @discardableResult
  func expect(
    _ code: Int, from tls: TLS, _ options: any Arguments...,
    sourceLocation: SourceLocation = #_sourceLocation
  ) throws -> Outcome {
    let server = try WebServer(tls: tls)
    let outcome = try run("-sS", options.flatMap(\.rawArguments), server.url())
    #expect(outcome.code == code, "\(outcome)", sourceLocation: sourceLocation)
    #expect(server.received.isEmpty == (code != 0), sourceLocation: sourceLocation)
    return outcome
  }
}

/// Options that make the lab's CA the only one.
let labCA = ["--cacert", Certificate.authority.file]
