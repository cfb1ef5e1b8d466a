import Base

/// The directory of the HTTP cache. It may hold other people's files, which are left alone.
///
/// The latest response for a key is `RESOURCE-KEY.ipcurl`. An earlier one with other values of the
/// `Vary` headers is `RESOURCE-KEY-VARIANT.ipcurl`. Each entry names its own key and variant, so
/// concurrent processes can lose an entry but never serve the wrong one, and no lock is needed.
package struct ResponseStore {
  static let bodyLimit = 128 << 20
  private static let sizeLimit = 512 << 20
  private static let fileLimit = 4096
  /// Each write appends one byte to a counter file for each unit of its size, and the write that
  /// fills the counter prunes the directory. So few of the short-lived processes have to list it.
  private static let counterUnit = 64 << 10
  private static let counterLimit = 256

  private let path: Bytes

  /// Creates the directory if it is missing.
  package init(_ path: Bytes) throws(Failure) {
    self.path = path
    if FileSystem.status(of: path)?.isDirectory != true {
      do {
        try FileSystem.createDirectories(path, permissions: 0o700)
      } catch {
        throw Failure(.writeError, "the directory '\(path)' cannot be created: \(error)")
      }
    }
    guard FileSystem.status(of: path)?.isPrivate == true else {
      throw Failure(.writeError, "another user can write to '\(path)'")
    }
  }

  /// The stored response for that key whose `Vary` headers match the request.
  package func find(_ key: CacheKey) -> StoredResponse? {
    guard let latest = StoredResponse(file(for: key), key: key) else { return nil }
    let variant = key.variant(for: latest.entry)
    let found =
      latest.entry.variant == variant
      ? latest : StoredResponse(file(for: key, variant: variant), key: key)
    return found?.entry.variant == variant ? found : nil
  }

  /// Starts a new entry, without the headers that are never stored.
  package func pendingEntry(_ entry: CacheEntry, for key: CacheKey) -> PendingEntry {
    var entry = entry.withoutSecrets
    entry.key = key.whole
    entry.variant = key.variant(for: entry)
    return PendingEntry(entry, at: FileSystem.temporaryName(beside: file(for: key)))
  }

  /// Completes the entry and gives it its name.
  package func commit(_ pendingEntry: PendingEntry, for key: CacheKey, wireSize: Int)
    throws(SystemError)
  {
    defer { countWrite(pendingEntry.entry.bodySize) }
    try pendingEntry.complete(wireSize: wireSize)
    let latest = file(for: key)
    if let old = StoredResponse(latest, key: key)?.entry, old.variant != pendingEntry.entry.variant,
      old.varyingNames == pendingEntry.entry.varyingNames
    {
      try? FileSystem.rename(latest, to: file(for: key, variant: old.variant))
    }
    FileSystem.remove(file(for: key, variant: pendingEntry.entry.variant))
    try FileSystem.rename(pendingEntry.path, to: latest)
  }

  /// Removes every response for these URLs, whatever its key.
  package func invalidate(resources: [Bytes]) {
    for name in FileSystem.names(in: path) where resources.contains(where: name.hasPrefix) {
      if Self.isEntry(name) { FileSystem.remove("\(path)/\(name)") }
    }
  }

  private func file(for key: CacheKey, variant: Bytes? = nil) -> Bytes {
    "\(path)/\(key.resource)-\(key.whole)\(variant.map { "-" + $0 } ?? "").ipcurl"
  }

  private static func isEntry(_ name: Bytes) -> Bool {
    guard let parts = name.removingSuffix(".ipcurl")?.fields("-") else { return false }
    return (2...3).contains(parts.count)
      && parts.allSatisfy { $0.count == 32 && $0.allSatisfy { $0.isDigit || 97...102 ~= $0 } }
  }

  private func countWrite(_ size: Int) {
    let name: Bytes = "\(path)/.ipcurl-tally-1"
    let marks = Bytes([UInt8](repeating: 0x2E, count: size / Self.counterUnit + 1))
    if let status = FileSystem.status(of: name), status.isRegular,
      status.size + marks.count < Self.counterLimit,
      (try? File(name, .append, permissions: 0o600).write(marks)) != nil
    {
      return
    }
    try? FileSystem.replace(name, with: "", permissions: 0o600)
    prune()
  }

  /// Removes the least recently used entries, until there is room for all that can be written
  /// before the next pruning.
  private func prune() {
    let entries = FileSystem.sweep(path, listing: Self.isEntry).compactMap { file in
      FileSystem.status(of: file).flatMap { $0.isRegular ? (file: file, status: $0) : nil }
    }
    var bytesLeft = Self.sizeLimit - Self.counterLimit * (Self.counterUnit + CacheEntry.sizeLimit)
    var filesLeft = Self.fileLimit - Self.counterLimit
    for entry in entries.sorted(by: { $0.status.modified > $1.status.modified }) {
      if filesLeft > 0, entry.status.size <= bytesLeft {
        bytesLeft -= entry.status.size
        filesLeft -= 1
      } else {
        FileSystem.remove(entry.file)
      }
    }
  }
}
