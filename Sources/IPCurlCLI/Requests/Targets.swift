import Base

/// One transfer to make: its URL, its output and its upload. No file has been opened for it yet.
struct Target {
  let url: Glob.Match
  let place: OutputSettings.Place
  let upload: Bytes?
  /// Which URL on the command line it came from: `%{urlnum}`.
  let number: Int
}

/// The transfers of an operation, one at a time, so that a glob is never held whole.
struct Targets {
  private let operation: Operation
  private let firstNumber: Int
  private var urlIndex = 0
  private var globs: (url: Glob, upload: Glob?)?
  private var position = (url: 0, upload: 0)

  init(of operation: Operation, firstNumber: Int = 0) {
    self.operation = operation
    self.firstNumber = firstNumber
  }

  /// How many transfers there will be, if that can be counted.
  var count: Int? {
    operation.urls.indices.reduce(0) { sum, index in
      guard let sum, let globs = try? globs(at: index) else { return nil }
      let product = globs.url.count.multipliedReportingOverflow(by: globs.upload?.count ?? 1)
      let total = sum.addingReportingOverflow(product.partialValue)
      return product.overflow || total.overflow ? nil : total.partialValue
    }
  }

  /// The next transfer, or `nil` after the last. Each file to upload goes to each URL.
  mutating func next() throws(Failure) -> Target? {
    guard urlIndex < operation.urls.count else { return nil }
    let (url, upload) = if let globs { globs } else { try globs(at: urlIndex) }
    var match = url[position.url]
    let uploaded = upload?[position.upload]
    match.named += uploaded?.named ?? []
    let target = Target(
      url: match, place: try place(ofURLAt: urlIndex, filledFrom: match), upload: uploaded?.text,
      number: firstNumber + urlIndex)
    globs = (url, upload)
    position =
      position.url + 1 < url.count ? (position.url + 1, position.upload) : (0, position.upload + 1)
    if position.upload == upload?.count ?? 1 {
      urlIndex += 1
      globs = nil
      position = (0, 0)
    }
    return target
  }

  private func place(ofURLAt index: Int, filledFrom match: Glob.Match) throws(Failure)
    -> OutputSettings.Place
  {
    guard index < operation.outputs.count else {
      let isSaved = operation.output.isDownload || operation.isListed(urlAt: index)
      return isSaved ? .remoteName : operation.output.defaultPlace
    }
    guard case .file(let template) = operation.outputs[index] else {
      return operation.outputs[index]
    }
    let name = operation.expandsGlobs ? try match.naming(template) : template
    // A name that a glob has filled in is a file's, even if it is `-`.
    return .file(name == "-" && template != "-" ? "./-" : name)
  }

  private func globs(at index: Int) throws(Failure) -> (url: Glob, upload: Glob?) {
    func glob(_ text: Bytes) throws(Failure) -> Glob {
      operation.expandsGlobs ? try Glob(text) : Glob(literal: text)
    }
    let upload = index < operation.uploads.count ? operation.uploads[index] : ""
    let url = operation.urls[index]
    return (
      operation.isListed(urlAt: index) ? Glob(literal: url) : try glob(url),
      upload.isEmpty ? nil : try glob(upload)
    )
  }
}
