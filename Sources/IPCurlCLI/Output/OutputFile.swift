import Base
import Curl
import IPDirect

/// Where one transfer's body goes: its name, and how it is opened, replaced and removed. A file is
/// not touched until there is something to put in it. The `BodySink` writes the bytes.
final class OutputFile {
  enum Kind {
    /// `--out-null` or `/dev/null`.
    case nowhere
    /// What is written cannot be taken back: a pipe, a device, or any descriptor. A file behind
    /// standard output is one too, because others may write to it.
    case stream
    /// A regular file, which need not exist yet.
    case file
  }

  /// `nil` for standard output.
  private(set) var path: Bytes?
  /// Whether this transfer has written to the file, or made it.
  private(set) var isChanged = false
  /// Runs just before what a file holds is overwritten.
  var onChange: (() -> Void)?

  private let settings: OutputSettings
  private let place: OutputSettings.Place
  /// The path before `-J` or `--no-clobber` changed it.
  private var firstPath: Bytes?
  private var isNamedByServer = false
  private var isNameSettled = false
  private var knownKind: Kind?
  private var file: File?
  /// What the file had before this transfer is kept, under `-C`.
  private var appends = false
  /// Its size when it was opened; `nil` if no file of that name was there.
  private var earlierSize: Int?
  /// The next write starts the file again.
  private var isRewound = false
  private var isMarked = false

  init(for target: Target, url: URL, settings: OutputSettings) {
    self.settings = settings
    place = target.place
    switch place {
    case .standardOutput, .file("-"): file = .standardOutput
    case .nowhere: knownKind = .nowhere
    case .file(let name): path = placed(name)
    case .remoteName: path = placed(RemoteName.name(inPath: url.path))
    }
    firstPath = path
  }

  var isStandardOutput: Bool { file === File.standardOutput }

  var kind: Kind {
    let kind = knownKind ?? findKind()
    knownKind = kind
    return kind
  }

  /// Under `-C` a file is written where it is, whatever the checks.
  var growsInPlace: Bool { settings.resume != nil && kind == .file }

  /// The directory of a regular file, if another file can be made in it.
  var writableDirectory: Bytes? {
    guard kind == .file, let directory = path.flatMap(FileSystem.replaceableFile)?.directoryName
    else { return nil }
    return FileSystem.isWritable(directory) ? directory : nil
  }

  var writeSubject: String {
    path.map { "Failure writing output to '\($0)'" } ?? "Failure writing output to destination"
  }

  func writing(_ work: () throws -> Void) throws(Failure) {
    try Failure.prefixing(writeSubject, code: .writeError, work)
  }

  func createDirectories() throws(Failure) {
    if let path = path ?? settings.directory.map({ $0 + "/" }) {
      try settings.createDirectories(for: path)
    }
  }

  // MARK: The name

  /// Whether `-J` may still change the name.
  var awaitsName: Bool {
    settings.takesNameFromHeader && place == .remoteName && !isNamedByServer && !isNameSettled
  }

  func adoptName(from head: ResponseHead) {
    guard awaitsName, let disposition = head.headers.values("Content-Disposition").first else {
      return
    }
    let encoded = settings.isDownload ? RemoteName.encodedName(inDisposition: disposition) : nil
    guard let name = encoded ?? RemoteName.name(inDisposition: disposition) else { return }
    path = placed(name)
    isNamedByServer = true
    knownKind = nil
  }

  func settleName() { isNameSettled = true }

  /// Under `-J`, lets the next try's response name the file. One that this transfer made is removed.
  func forgetName() {
    guard settings.takesNameFromHeader, place == .remoteName else { return }
    if isChanged, earlierSize == nil, let path { FileSystem.remove(path) }
    forgetFile()
    path = firstPath
    isNamedByServer = false
    isNameSettled = false
    knownKind = nil
  }

  // MARK: Writing in place

  /// Has the bytes go after those that the file holds.
  func appendToEarlierBytes() { appends = true }

  /// `nil` if the bytes go nowhere.
  func open() throws(Failure) -> File? {
    if isRewound { try truncate(to: 0) }
    guard file == nil, kind != .nowhere else { return file }
    return try openFirstFreeName(appends ? .append : overwrites ? .truncate : .createNew)
  }

  func attach(_ mark: UnfinishedMark, before nextBytes: Bytes) {
    guard let path, kind == .file, let file else { return }
    mark.attach(to: file, at: path, before: nextBytes)
    isMarked = true
  }

  /// Takes back what this transfer has written to a file. If nothing of the file is to stay, that
  /// waits for the next write, so that a try which brings nothing loses nothing.
  func rewind(keepingEarlierBytes: Bool) throws(Failure) {
    appends = appends && keepingEarlierBytes
    guard isChanged else { return }
    if keepingEarlierBytes { try truncate(to: earlierSize ?? 0) } else { isRewound = true }
  }

  /// Removes what a failed write has left past that size.
  func cutBack(toAtMost size: Int) throws(Failure) {
    guard case .automatic = settings.resume, isChanged, file?.status?.size ?? 0 > size else {
      return
    }
    try truncate(to: size)
  }

  // MARK: Replacing

  /// A file to take this one's place. `nil` if that cannot be done, so that it has to be written in
  /// place. Throws at once what writing to it would throw.
  func makeReplacement() throws(Failure) -> Replacement? {
    guard kind == .file else { return nil }
    let (path, old) = try fileToReplace()
    do {
      return try Replacement(beside: path, like: old)
    } catch {
      guard error.meansReadOnly, old != nil else { throw cannotOpen(error) }
      return nil
    }
  }

  /// Where a replacement goes, and the file that it would replace. Throws what writing to it would throw.
  func fileToReplace() throws(Failure) -> (path: Bytes, old: FileStatus?) {
    let old = FileSystem.status(of: path ?? "")
    if let old, settings.clobbers != false {
      if !overwrites { throw cannotOpen(.exists) }
      if old.isDirectory { throw cannotOpen(.isDirectory) }
      if !FileSystem.isWritable(path ?? "") { throw cannotOpen(.denied) }
    }
    return (replacedPath, overwrites ? old : nil)
  }

  func replace(with replacement: Replacement) throws(Failure) {
    // An empty file claims the name, because a rename would overwrite another's.
    if overwrites { onChange?() } else { _ = try openFirstFreeName(.createNew) }
    do {
      file = try replacement.commit(as: replacedPath)
      isChanged = true
    } catch {
      throw cannotOpen(error)
    }
  }

  // MARK: The end

  /// For a whole body that has a path. Creates the file if the body was empty, and sets its time and attributes.
  ///
  /// - Parameter mark: Stays on the file.
  func finish(_ hop: HopRecord?, mark: UnfinishedMark?, warn: (String) -> Void) throws(Failure) {
    let isUnchanged = hop?.info.conditionUnmet == true || hop?.response?.status == 304
    guard file != nil || !isUnchanged, let file = try open(), kind == .file else {
      return
    }
    if let mark, let path {
      mark.attach(to: file, at: path)
    } else if isMarked || earlierSize != nil {
      UnfinishedMark.remove(from: file)
    }
    if let hop { setMetadata(of: file, from: hop, warn: warn) }
  }

  func remove() {
    guard kind == .file, let path else { return }
    // The path may be a link, which would leave the contents behind.
    _ = try? open()?.truncate(to: 0)
    FileSystem.remove(self.path ?? path)
    forgetFile()
  }

  // MARK: Private

  private var overwrites: Bool { settings.clobbers ?? !isNamedByServer }

  private var replacedPath: Bytes {
    let path = path ?? ""
    return overwrites ? FileSystem.replaceableFile(at: path) ?? path : path
  }

  private func findKind() -> Kind {
    guard let path else { return file?.isNullDevice == true ? .nowhere : .stream }
    guard overwrites else { return .file }
    let status = FileSystem.status(of: path)
    if status?.isNullDevice == true { return .nowhere }
    // Writing to a directory fails as writing to a file does.
    return status?.isDirectory == true || FileSystem.replaceableFile(at: path) != nil
      ? .file : .stream
  }

  private func openFirstFreeName(_ mode: File.Mode) throws(Failure) -> File {
    let wanted = path ?? ""
    let names = [wanted] + (settings.clobbers == false ? (1..<100).map { wanted + ".\($0)" } : [])
    if kind == .file, mode != .append { onChange?() }
    var cause = SystemError.exists
    for name in names where cause == .exists || cause == .isDirectory {
      do {
        let size = FileSystem.status(of: name)?.size
        let opened = try File(name, mode)
        file = opened
        path = name
        earlierSize = size
        isChanged = kind == .file
        return opened
      } catch {
        cause = error
      }
    }
    throw cannotOpen(cause)
  }

  private func truncate(to size: Int) throws(Failure) {
    isRewound = false
    onChange?()
    guard file?.truncate(to: size) == true else {
      throw Failure(.writeError, "Cannot truncate '\(path ?? "")' for another try")
    }
  }

  private func forgetFile() {
    file = nil
    earlierSize = nil
    isChanged = false
    isRewound = false
    isMarked = false
  }

  private func setMetadata(of file: File, from hop: HopRecord, warn: (String) -> Void) {
    guard let headers = hop.response?.headers else { return }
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

  private func cannotOpen(_ error: SystemError) -> Failure {
    Failure(.writeError, "Cannot write to '\(path ?? "")'", because: error)
  }

  private func placed(_ name: Bytes) -> Bytes { settings.directory.map { "\($0)/\(name)" } ?? name }
}

extension OutputSettings {
  /// Makes the directories above the file, under `--create-dirs`.
  func createDirectories(for path: Bytes) throws(Failure) {
    guard createsDirectories, let parent = path.cut(atLast: "/")?.before, !parent.isEmpty else {
      return
    }
    try Failure.prefixing("Cannot create the directory '\(parent)'", code: .writeError) {
      try FileSystem.createDirectories(parent, permissions: 0o750)
    }
  }
}

extension Operation {
  /// The same for its `writtenFiles`. A failure shows when that file is opened.
  func createDirectories() {
    guard output.createsDirectories else { return }
    for path in writtenFiles { try? output.createDirectories(for: path) }
  }
}
