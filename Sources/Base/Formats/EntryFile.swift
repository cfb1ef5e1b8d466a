/// A line of an `EntryFile`.
package protocol FileEntry: Hashable {
  /// Names the file in messages: "HSTS file".
  static var purpose: String { get }
  /// How the comments begin that libcurl and ipcurl put at the head of the file. The first is ipcurl's,
  /// and is whole.
  static var headings: [Bytes] { get }
  /// Why a line is skipped that is no entry.
  static var reasonToSkip: String { get }

  init?(line: Bytes)
  var line: Bytes { get }
  /// An entry replaces the one with the same key.
  var key: Bytes { get }
}

/// A text file with an entry on each line, which other runs and its user change too.
package struct EntryFile<Entry: FileEntry> {
  package private(set) var entries: [Entry] = []
  package let warnings: [String]
  /// The user's comments, and the lines that cannot be read. They are written back as they are.
  private var otherLines: [Bytes] = []

  /// A file that does not exist has no entries.
  package init(at path: Bytes) throws(Failure) {
    let exists = FileSystem.status(of: path) != nil
    let text = exists ? try TextFile.read(path == "-" ? "./-" : path, purpose: Entry.purpose) : ""
    self.init(text, at: path)
  }

  package init(_ text: Bytes, at path: Bytes) {
    var skipped = SkippedLines(of: path)
    for line in TextLines(text) {
      let trimmed = line.text.withPlainSpaces.trimmed
      guard !trimmed.isEmpty, !Entry.headings.contains(where: trimmed.hasPrefix) else { continue }
      if !trimmed.hasPrefix("#"), let entry = Entry(line: trimmed) {
        entries.append(entry)
        continue
      }
      otherLines.append(line.text)
      if !trimmed.hasPrefix("#") { skipped.add(line, because: Entry.reasonToSkip) }
    }
    warnings = skipped.warnings
  }

  package static func text(of entries: [Entry], otherLines: [Bytes] = []) -> Bytes {
    ([Entry.headings[0]] + entries.map(\.line) + otherLines).map { $0 + "\n" }.joined(by: "")
  }

  /// Rewrites the file with what `change` makes of the entries that it holds by then.
  package static func update(_ path: Bytes, permissions: Int, _ change: ([Entry]) -> [Entry])
    throws(Failure)
  {
    try FileSystem.update(path, purpose: Entry.purpose, permissions: permissions) {
      () throws(Failure) in
      let isRegular = FileSystem.status(of: path)?.isRegular == true
      let current = isRegular ? try EntryFile(at: path) : EntryFile("", at: path)
      return text(of: change(current.entries), otherLines: current.otherLines)
    }
  }
}
