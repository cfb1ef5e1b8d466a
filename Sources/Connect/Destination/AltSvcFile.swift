import Base
import CCurl
import Curl

/// The `--alt-svc` file. Each line is `ALPN HOST PORT ALPN HOST PORT "EXPIRY" PERSIST PRIORITY`.
///
/// libcurl reads the servers' headers and keeps the entries. It is not given the file, because it empties
/// a file before it writes it. Nor does it follow an entry, because it would ask system DNS.
package struct AltSvcFile {
  package struct Alternative {
    package let server: (host: Bytes, port: Int)
    package let isHTTP3: Bool
  }

  private struct Entry {
    /// The six before the expiry.
    let words: [Bytes]
    let port: Int
    let expiry: Int
    let line: Bytes

    init?(_ text: Bytes) {
      guard let (before, rest) = text.cut(at: "\""), let (date, after) = rest.cut(at: "\""),
        let expiry = Libcurl.parseDate(date), before.words.count == 6,
        let source = Self.server(before.words[..<3]), let target = Self.server(before.words[3...])
      else { return nil }
      // libcurl drops a line without the last two numbers, which are nearly always zero.
      let numbers = after.upTo("#").words
      guard numbers.allSatisfy({ $0.wholeNumber != nil }) else { return nil }
      words = source.words + target.words
      port = target.port
      self.expiry = expiry
      line = (words + ["\"\(date)\""] + (numbers + ["0", "0"]).prefix(2)).joined(by: " ")
    }

    /// `ALPN HOST PORT`, with the ALPN as every libcurl spells it.
    private static func server(_ given: ArraySlice<Bytes>) -> (words: [Bytes], port: Int)? {
      var words = Array(given)
      words[0] = words[0].equalsIgnoringCase("http/1.1") ? "h1" : words[0].lowercased
      guard ["h1", "h2", "h3"].contains(words[0]), words[1].isBareHost,
        let port = words[2].wholeNumber, port <= 65535
      else { return nil }
      return (words, port)
    }
  }

  private static let header: Bytes =
    "# Alt-Svc entries. Written by ipcurl, in the format that curl reads.\n"

  package private(set) var warnings: [String] = []
  private let path: Bytes
  private var entries: [Entry] = []
  /// False for a file that is there and cannot be read, which must then not be replaced.
  private var isKnown = true

  /// A file that does not exist has no entries.
  package init(at path: Bytes) {
    self.path = path
    var skipped = SkippedLines(of: path)
    do throws(Failure) {
      for line in TextLines(try TextFile.read(path == "-" ? "./-" : path, purpose: "Alt-Svc file"))
      {
        let text = line.text.withPlainSpaces.trimmed
        guard !text.isEmpty, !text.hasPrefix("#") else { continue }
        if let entry = Entry(text) {
          entries.append(entry)
        } else {
          skipped.add(line, because: "it is no Alt-Svc entry")
        }
      }
      warnings = skipped.warnings
    } catch {
      isKnown = FileSystem.status(of: path) == nil
      if !isKnown { warnings = [error.message] }
    }
  }

  package func alternative(to url: URL, takesHTTP3: Bool) -> Alternative? {
    let found = entries.first { entry in
      let words = entry.words
      return url.isHTTPS
        && (words[3] == "h1" || words[3] == "h2" || (takesHTTP3 && words[3] == "h3"))
        && words[1].isSameHost(as: url.host) && words[2].wholeNumber == url.port
        && Seconds(entry.expiry) > Clock.wall
    }
    guard let found else { return nil }
    let host = IPAddress(found.words[4]).map { Bytes($0.bracketed) } ?? found.words[4]
    return Alternative(server: (host, found.port), isHTTP3: found.words[3] == "h3")
  }

  /// Gives the handle the entries, and has it write its own to a temporary file when it is freed.
  package func attach(to handle: EasyHandle, warn: @escaping (String) -> Void) throws(Failure) {
    guard !path.isEmpty, isKnown, FileSystem.status(of: path)?.isRegular != false,
      let copy = try? File(holding: Self.text(of: entries.map(\.line)))
    else { return try handle.apply(CurlOption(CURLOPT_ALTSVC, "")) }
    let output = FileSystem.temporaryName(beside: FileSystem.resolved(path))
    // libcurl reads each file that it is given at once, and writes only to the last.
    try handle.apply([
      CurlOption(CURLOPT_ALTSVC, copy.reopeningPath), CurlOption(CURLOPT_ALTSVC, output),
    ])
    withExtendedLifetime(copy) {}
    handle.afterCleanup = {
      defer { FileSystem.remove(output) }
      do throws(SystemError) {
        try save(changesIn: output)
      } catch {
        warn("Cannot save Alt-Svc entries in '\(path)': \(error)")
      }
    }
  }

  /// Other transfers may have saved theirs meanwhile, so only what this one has changed is applied.
  private func save(changesIn output: Bytes) throws(SystemError) {
    guard FileSystem.status(of: output)?.size ?? 0 > 0 else { throw .missing }
    let before = Set(entries.map(\.line))
    let after = AltSvcFile(at: output).entries.map(\.line)
    let removed = before.subtracting(after)
    let added = after.filter { !before.contains($0) }
    guard !removed.isEmpty || !added.isEmpty || FileSystem.status(of: path) == nil else { return }
    let current = AltSvcFile(at: path).entries
    let renewed = Set(added.map { $0.upTo("\"") })
    let kept = current.map(\.line).filter {
      !removed.contains($0) && !renewed.contains($0.upTo("\""))
    }
    try FileSystem.save(Self.text(of: kept + added), to: path, permissions: 0o666)
  }

  private static func text(of lines: [Bytes]) -> Bytes {
    header + lines.map { $0 + "\n" }.joined(by: "")
  }
}
