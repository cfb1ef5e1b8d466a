import Base

/// The value of `--expect-sha256`: one digest, or a file in one of the forms that `sha256sum` writes.
package struct DigestList: CustomStringConvertible {
  private struct Entry {
    /// In lower-case hexadecimal.
    let digest: String
    /// The parts of the file's path, the last one first. Empty if the line names no file.
    let name: [Bytes]
  }

  private var entries: [Entry] = []
  /// What a check expects, until a line has been chosen.
  package let description: String

  /// `HEX` or `sha256:HEX`.
  package init(_ text: Bytes) throws(Failure) {
    guard let digest = Self.digest(text) else {
      throw Failure(.usage, "'\(text.excerpt)' is not a SHA-256 digest of 64 hexadecimal digits")
    }
    entries = [Entry(digest: digest, name: [])]
    description = digest
  }

  package init(_ text: Bytes, at path: Bytes) throws(Failure) {
    description = "a digest in '\(path.excerpt)'"
    for line in TextLines(text) {
      let content = line.text.trimmedOfAnySpaces
      // A list may also hold comments, other digests and a signature. A file whose line is broken fails.
      if let entry = Self.entry(in: content) { entries.append(entry) }
    }
    guard !entries.isEmpty else { throw Failure(.usage, "'\(path)' holds no SHA-256 digest") }
  }

  /// The digest for the first of these paths that has a line. Of the lines with its file name, the one
  /// counts that has the most directories in common with it. A lone digest without a name is for any file.
  func digest(forFirstOf paths: [Bytes]) throws(Failure) -> String {
    if entries.count == 1, entries[0].name.isEmpty { return entries[0].digest }
    let names = paths.map(Self.parts).filter { !$0.isEmpty }
    var ambiguous: Bytes?
    for name in names {
      let named = entries.filter { $0.name.first == name.first }
      let best = named.map { Self.fit(of: $0.name, to: name) }.max()
      let digests = named.filter { Self.fit(of: $0.name, to: name) == best }.map(\.digest).uniqued
      if digests.count == 1 { return digests[0] }
      if digests.count > 1 { ambiguous = name[0] }
    }
    if let ambiguous { throw Failure(.checkFailed, "different lines for '\(ambiguous.excerpt)'") }
    let shown = names.map { "'\($0[0].excerpt)'" }.uniqued.joined(separator: " or ")
    throw Failure(
      .checkFailed, "no line for \(shown.isEmpty ? "a URL without a file name" : shown)")
  }

  /// Higher for more parts in common, and then for a listed name that has no other parts.
  private static func fit(of listed: [Bytes], to name: [Bytes]) -> Int {
    let common = zip(listed, name).prefix { $0 == $1 }.count
    return 2 * common + (common == listed.count ? 1 : 0)
  }

  /// `HEX  NAME`, `HEX *NAME` or `SHA256 (NAME) = HEX`. A leading backslash says that the name has escapes.
  private static func entry(in line: Bytes) -> Entry? {
    let text = line.removingPrefix("\\") ?? line
    var hex = Bytes(text.array.prefix { !$0.isSpace })
    var name = text.dropping(hex.count).trimmed
    if text.lowercased.hasPrefix("sha256"), let (tag, value) = text.cut(atLast: "="),
      let quoted = tag.trimmed.cut(at: "(")?.after.removingSuffix(")")
    {
      (hex, name) = (value, quoted)
    } else {
      name = name.removingPrefix("*") ?? name
    }
    if line.hasPrefix("\\") { name = unescaped(name) }
    // `-` is what sha256sum calls its standard input.
    return digest(hex).map { Entry(digest: $0, name: name == "-" ? [] : parts(of: name)) }
  }

  private static func unescaped(_ name: Bytes) -> Bytes {
    var quoted = ("\"" + name.replacing("\"", with: "\\\"")).array[...]
    return quoted.takeQuoted(escapes: "nr").text
  }

  private static func digest(_ text: Bytes) -> String? {
    let lower = text.trimmed.lowercased
    let digest = Bytes(hex: lower.removingPrefix("sha256:") ?? lower)
    return digest?.count == 32 ? digest?.hex : nil
  }

  private static func parts(of path: Bytes) -> [Bytes] {
    path.fields("/").filter { !$0.isEmpty && $0 != "." }.reversed()
  }
}
