import Base
import Curl
import IPDirect

/// Where one transfer's body goes. A file is opened only when there is something to put in it.
final class OutputFile {
  /// `nil` for standard output.
  private(set) var path: Bytes?
  /// The number of bytes that the file already holds and keeps.
  private(set) var resumeOffset = 0
  /// All the bytes that this try has written.
  private(set) var delivered = 0

  /// Writes the transfer's body, and its headers wherever they go.
  let writer = QueuedWriter()

  private let settings: OutputSettings
  private let place: OutputSettings.Place
  private var file: File?
  private var isNamedByServer = false
  private var isOurs = false
  /// No file of that name was there before.
  private var isNew = false
  /// The path before `-J` or `--no-clobber` changed it.
  private var firstPath: Bytes?
  private var written = 0

  init(for target: Target, url: URL, settings: OutputSettings) throws(Failure) {
    self.settings = settings
    place = target.place
    switch place {
    case .standardOutput, .file("-"): file = .standardOutput
    case .nowhere: break
    case .file(let name): path = placed(name)
    case .remoteName: path = placed(Self.remoteName(in: url.path))
    }
    firstPath = path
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
    if let path = path ?? settings.directory.map({ $0 + "/" }) {
      try settings.createDirectories(for: path)
    }
  }

  func write(_ buffer: UnsafeRawBufferPointer) throws(Failure) {
    delivered += buffer.count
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

  /// Whether what has been written can be kept for the next try, under `-C -`.
  var canResume: Bool {
    guard case .automatic = settings.resume else { return false }
    return path != nil && file?.status?.isRegular == true
  }

  /// Prepares for a try that asks for the rest of the file.
  func keepWritten() {
    resumeOffset += written
    written = 0
    delivered = 0
  }

  /// Removes what a failed try wrote to a file, or the whole file's contents. Standard output cannot
  /// be rewound.
  func rewind(toStart: Bool = false) throws(Failure) {
    delivered = 0
    guard let path, written > 0 || toStart, let status = try open().status, status.isRegular else {
      return
    }
    guard file?.truncate(to: toStart ? 0 : max(0, status.size - written)) == true else {
      throw Failure(.writeError, "Cannot truncate '\(path)' for another try")
    }
    written = 0
    if toStart { resumeOffset = 0 }
  }

  /// Under `-J`, lets the next try's response name the file. One that this try made is removed.
  func forgetName() {
    guard settings.takesNameFromHeader, place == .remoteName else { return }
    if isNew, let path { FileSystem.remove(path) }
    path = firstPath
    file = nil
    isNamedByServer = false
    isOurs = false
    isNew = false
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

  /// Passes on what the file holds from before this try, piece by piece.
  func readKeptBytes(_ take: (UnsafeRawBufferPointer) throws(Failure) -> Void) throws(Failure) {
    guard resumeOffset > 0, let path, FileSystem.status(of: path)?.isRegular == true else { return }
    let buffer = UnsafeMutableRawBufferPointer.allocate(byteCount: 1 << 16, alignment: 1)
    defer { buffer.deallocate() }
    let kept = try? File(path, .read)
    while !Signals.wasInterrupted {
      guard let count = try? kept?.read(into: buffer) else {
        throw Failure(.readError, "Cannot read '\(path)' to check the part that it has already")
      }
      guard count > 0 else { return }
      try take(UnsafeRawBufferPointer(rebasing: buffer[..<count]))
    }
  }

  /// Removes a file that does not hold the expected body. One whose download broke off is kept under
  /// `-C`, and one that this transfer never came to is not touched.
  func removeAsWrong(isComplete: Bool) {
    if isComplete, path != nil { _ = try? open() }
    guard isOurs, isComplete || settings.resume == nil, let path, file?.status?.isRegular == true
    else { return }
    // The path may be a link, which would leave the contents behind.
    _ = file?.truncate(to: 0)
    FileSystem.remove(path)
  }

  /// Only a regular file that this transfer wrote to is removed.
  func abandon() {
    if settings.removesOnError, isOurs, let path, file?.status?.isRegular == true {
      FileSystem.remove(path)
    }
  }

  private func open() throws(Failure) -> File {
    if let file { return file }
    let wanted = path ?? ""
    let overwrites = settings.clobbers ?? !isNamedByServer
    let names = [wanted] + (settings.clobbers == false ? (1..<100).map { wanted + ".\($0)" } : [])
    var cause = SystemError.exists
    for name in names where cause == .exists || cause == .isDirectory {
      do {
        let existed = FileSystem.status(of: name) != nil
        let opened = try File(
          name, resumeOffset > 0 ? .append : overwrites ? .truncate : .createNew)
        file = opened
        path = name
        isOurs = true
        isNew = !existed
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

  /// The last segment that is not empty, as in curl 8.
  private static func remoteName(in path: Bytes) -> Bytes {
    let name = path.array.split { $0 == "/" || $0 == "\\" }.last.map(Bytes.init)
    guard let name, name != ".", name != ".." else { return "curl_response" }
    return name
  }

  private static func lastSegment(of path: Bytes) -> Bytes {
    let name = path.cut(atLast: "/")?.after ?? path
    return name.cut(atLast: "\\")?.after ?? name
  }
}

extension OutputSettings {
  /// Makes the directories above the file, under `--create-dirs`.
  func createDirectories(for path: Bytes) throws(Failure) {
    guard createsDirectories, let parent = path.cut(atLast: "/")?.before, !parent.isEmpty else {
      return
    }
    do {
      try FileSystem.createDirectories(parent, permissions: 0o750)
    } catch {
      throw Failure(.writeError, "Cannot create the directory '\(parent)'", because: error)
    }
  }
}
