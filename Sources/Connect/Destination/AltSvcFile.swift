import Base
import Curl

/// libcurl keeps the `--alt-svc` file, but would look an alternative up in system DNS, so we read
/// the file too and route to the alternative ourselves.
package enum AltSvcFile {
  package struct Alternative {
    package let server: (host: Bytes, port: Int)
    package let isHTTP3: Bool
  }

  /// Each line is `ALPN HOST PORT ALPN HOST PORT "EXPIRY" ...`.
  package static func alternative(to url: URL, in path: Bytes, takesHTTP3: Bool) -> Alternative? {
    guard url.isHTTPS, let text = try? FileSystem.read(path, limit: TextFile.sizeLimit) else {
      return nil
    }
    for line in text.fields("\n") {
      let words = line.upTo("\"").words
      guard words.count == 6, !line.hasPrefix("#"),
        words[3] == "h1" || words[3] == "h2" || (takesHTTP3 && words[3] == "h3"),
        words[1].isSameHost(as: url.host),
        words[2].wholeNumber == url.port, let port = words[5].wholeNumber, port <= 65535,
        let date = line.cut(at: "\"")?.after.upTo("\""), let expiry = Libcurl.parseDate(date),
        Seconds(expiry) > Clock.wall
      else { continue }
      let host = IPAddress(words[4]).map { Bytes($0.bracketed) } ?? words[4]
      return Alternative(server: (host, port), isHTTP3: words[3] == "h3")
    }
    return nil
  }
}
