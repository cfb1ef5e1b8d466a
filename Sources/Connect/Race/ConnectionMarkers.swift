import Base

/// Makes libcurl keep apart the HTTPS connections whose keys differ in ways that it cannot see.
///
/// libcurl reuses a connection or a TLS session only if its CA path is the same. So each such
/// difference adds a marker to that path: a directory below `/dev/null`, which can hold no CA. The
/// files of an HTTPS proxy get no marker, so libcurl does not notice if one of them is replaced.
struct ConnectionMarkers {
  /// libcurl compares paths, so the first file seen at each path needs no marker. That matters,
  /// because libcurl 7.88 parses a bundle again for each connection that has a CA path.
  private var firstFiles: [Bytes: FileReference] = [:]

  mutating func markers(for key: ConnectionKey) -> [Bytes] {
    guard let handshake = key.handshake else { return [] }
    var names: [Bytes] = []
    if !handshake.sendsServerName { names.append("no-sni") }
    if handshake.needsFullHandshake { names.append("full") }
    if let algorithms = handshake.signatureAlgorithms {
      names.append("sigalgs-\(algorithms.list.hex)")
    }
    for file in handshake.files {
      let first = firstFiles[file.path] ?? file
      firstFiles[file.path] = first
      if file != first { names.append(file.identity) }
    }
    return names.map { "/dev/null/\($0)" }
  }
}
