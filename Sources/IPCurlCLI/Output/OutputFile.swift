import Base
import Curl
import IPDirect

/// Where one transfer's body goes. A file is opened only when there is something to put in it.
final class OutputFile {
  /// `nil` for standard output, and until `-J` has found a name.
  private(set) var path: Bytes?
  /// The number of bytes that the file already holds and keeps.
  private(set) var resumeOffset = 0

  /// Writes the transfer's body, and its headers wherever they go.
  let writer = QueuedWriter()

  private let settings: OutputSettings
  private let place: OutputSettings.Place
  private var file: File?
  private var isNamedByServer = false
  private var isOurs = false
  private var written = 0

  init(for target: Target, url: URL, settings: OutputSettings) throws(Failure) {
    self.settings = settings
    place = target.place
    switch place {
    case .standardOutput, .file("-"): file = .standardOutput
    case .nowhere: break
    case .file(let template): path = placed(target.url.naming(template))
    case .remoteName:
      let name = Self.lastSegment(of: url.path)
      guard !name.isEmpty || settings.takesNameFromHeader else {
        throw Failure(
          .writeError, "Remote file name has no length: the URL's path ends in '/'. Use -o FILE")
      }
      path = name.isEmpty ? nil : placed(name)
    }
    switch settings.resume {
    case .offset(let offset): resumeOffset = offset
    case .automatic: resumeOffset = path.flatMap(FileSystem.status)?.size ?? 0
    case nil: break
    }
  }

  var isStandardOutput: Bool { file === File.standardOutput }

  /// Whether `-J` may still change the name.
  var awaitsName: Bool {
    settings.takesNameFromHeader && place == .remoteName && !isNamedByServer && file == nil
  }

  var exists: Bool { path.flatMap(FileSystem.status) != nil }

  /// Takes the name from a `Content-Disposition`, without any directory, so that the server cannot
  /// choose one.
  func adoptName(from disposition: Bytes) {
    guard let rest = Self.textAfterFileName(in: disposition) else { return }
    let quote = rest.first.flatMap { $0 == "\"" || $0 == "'" ? Bytes([$0]) : nil }
    let name = Self.lastSegment(
      of: quote.map { rest.dropping(1).upTo($0) } ?? rest.upTo(";").trimmed)
    guard !name.isEmpty, name != ".", name != ".." else { return }
    path = placed(Bytes(name.map { $0 < 0x20 || $0 == 0x7F ? 0x5F : $0 }))
    isNamedByServer = true
  }

  func createDirectories() throws(Failure) {
    guard settings.createsDirectories,
      let parent = (path ?? settings.directory.map { $0 + "/" })?.cut(atLast: "/")?.before,
      !parent.isEmpty
    else { return }
    do {
      try FileSystem.createDirectories(parent, permissions: 0o750)
    } catch {
      throw Failure(.writeError, "Cannot create the directory '\(parent)'", because: error)
    }
  }

  func write(_ buffer: UnsafeRawBufferPointer) throws(Failure) {
    guard place != .nowhere else { return }
    let file = try open()
    do {
      try writer.write(buffer, to: file)
      written += buffer.count
    } catch {
      throw writeFailure(error)
    }
  }

  /// Set if what had been queued for a pipe could not be written.
  var lateFailure: Failure? { writer.failure.map(writeFailure) }

  private func writeFailure(_ error: SystemError) -> Failure {
    let destination = path.map { "'\($0)'" } ?? "destination"
    return Failure(.writeError, "Failure writing output to \(destination)", because: error)
  }

  /// Removes what a failed try wrote to a file. Standard output cannot be rewound.
  func rewind() throws(Failure) {
    guard let path, let file, written > 0, let status = file.status, status.isRegular else {
      return
    }
    guard file.truncate(to: max(0, status.size - written)) else {
      throw Failure(.writeError, "Cannot truncate '\(path)' for another try")
    }
    written = 0
  }

  /// Creates the file if the body was empty, and sets its modification time and attributes.
  func finish(_ hop: HopRecord?, warn: (String) -> Void) throws(Failure) {
    guard place != .nowhere, !isStandardOutput,
      file != nil || hop?.info.conditionUnmet != true && hop?.response?.status != 304
    else { return }
    let file = try open()
    guard let hop, let headers = hop.response?.headers, file.status?.isRegular == true else {
      return
    }
    do {
      if settings.setsAttributes {
        try file.setAttribute("user.xdg.origin.url", to: hop.url.anonymous)
        if let type = headers.values("Content-Type").last {
          try file.setAttribute("user.mime_type", to: type)
        }
      }
    } catch {
      warn("cannot set extended attributes on '\(path ?? "")': \(error)")
    }
    guard settings.setsRemoteTime,
      let time = headers.values("Last-Modified").last.flatMap(Libcurl.parseDate)
    else { return }
    do {
      try file.setModificationTime(time)
    } catch {
      warn("cannot set the time of '\(path ?? "")': \(error)")
    }
  }

  /// Only a regular file that this transfer wrote to is removed.
  func abandon() {
    if settings.removesOnError, isOurs, let path, file?.status?.isRegular == true {
      FileSystem.remove(path)
    }
  }

  private func open() throws(Failure) -> File {
    if let file { return file }
    guard let wanted = path else {
      throw Failure(
        .writeError, "Remote file name has no length: neither the URL nor the reply names a file")
    }
    let overwrites = settings.clobbers ?? !isNamedByServer
    let names = [wanted] + (settings.clobbers == false ? (1..<100).map { wanted + ".\($0)" } : [])
    var cause = SystemError.exists
    for name in names where cause == .exists || cause == .isDirectory {
      do {
        let opened = try File(
          name, resumeOffset > 0 ? .append : overwrites ? .truncate : .createNew)
        file = opened
        path = name
        isOurs = true
        return opened
      } catch {
        cause = error
      }
    }
    throw Failure(.writeError, "Cannot write to '\(wanted)'", because: cause)
  }

  private func placed(_ name: Bytes) -> Bytes { settings.directory.map { "\($0)/\(name)" } ?? name }

  /// What follows the `filename=` that starts a parameter, and so is no part of another.
  private static func textAfterFileName(in disposition: Bytes) -> Bytes? {
    let text = disposition.lowercased
    var isQuoted = false
    for index in 0..<text.count {
      if text[index] == "\"" { isQuoted.toggle() }
      let startsParameter = index == 0 || text[index - 1] == ";" || text[index - 1].isSpace
      if startsParameter, !isQuoted, text.array[index...].starts(with: "filename=".utf8) {
        return disposition.dropping(index + 9)
      }
    }
    return nil
  }

  private static func lastSegment(of path: Bytes) -> Bytes {
    let name = path.cut(atLast: "/")?.after ?? path
    return name.cut(atLast: "\\")?.after ?? name
  }
}
