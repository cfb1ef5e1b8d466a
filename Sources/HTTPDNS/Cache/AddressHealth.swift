import Base

/// Which addresses of a server failed lately, so that they are tried last.
package final class AddressHealth {
  private struct Note {
    var failed: [IPAddress]
    /// It has the open connection, if there is one.
    var winner: IPAddress?
  }

  private static let memory: Seconds = 600
  private static let serverLimit = 1024

  private let directory: CacheDirectory?
  private let scope: Bytes
  private var notes: [Bytes: Note] = [:]

  package init(directory: CacheDirectory?, scope: Bytes) {
    (self.directory, self.scope) = (directory, scope)
  }

  /// Families alternate, so that a broken one costs one turn. `server` is `host:port`.
  package func order(_ addresses: [IPAddress], of server: Bytes) -> [IPAddress] {
    guard addresses.count > 1 else { return addresses }
    let note = note(on: server)
    let untroubled = addresses.filter { !note.failed.contains($0) && $0 != note.winner }
    let leading = untroubled.filter { $0.family == untroubled.first?.family }
    let trailing = untroubled.filter { $0.family != untroubled.first?.family }
    let alternating = (0..<max(leading.count, trailing.count)).flatMap {
      leading.dropFirst($0).prefix(1) + trailing.dropFirst($0).prefix(1)
    }
    return addresses.filter { $0 == note.winner } + alternating
      + note.failed.filter(addresses.contains)
  }

  package func record(failed: [IPAddress], winner: IPAddress?, of server: Bytes) {
    guard !failed.isEmpty || notes[server] != nil else { return }
    let before = note(on: server)
    let kept = before.failed.filter { !failed.contains($0) }
    let after = Array((kept + failed).uniqued.filter { $0 != winner }.suffix(Answer.addressLimit))
    notes[server] = Note(failed: after, winner: winner)
    if after != before.failed { directory?.write(key(server), JSON(after)) }
  }

  private func note(on server: Bytes) -> Note {
    if let note = notes[server] { return note }
    if notes.count >= Self.serverLimit { notes = [:] }
    let entry = directory?.read(key(server))
    let note = Note(failed: entry.flatMap { $0.age < Self.memory ? $0.value.addresses : nil } ?? [])
    notes[server] = note
    return note
  }

  private func key(_ server: Bytes) -> Bytes { "addresses\n\(scope)\n\(server)" }
}
