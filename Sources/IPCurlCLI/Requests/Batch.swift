import Base
import CCurl
import Curl
import Diagnostics
import IPDirect
import TLS

/// One transfer to make: its URL, its output and its upload. No file has been opened for it yet.
struct Target {
  let url: Glob.Match
  let place: OutputSettings.Place
  let upload: Bytes?
  /// Which URL on the command line it came from: `%{urlnum}`.
  let number: Int
}

/// An operation with its input files read and its options checked. It gives its requests one at a
/// time, so that a glob is never held whole. `Command` makes one for each operation before any
/// traffic.
final class Batch {
  let operation: Operation
  let options: RequestOptions
  let trust: TrustPolicy
  let body: BodyBuilder
  let writeOut: WriteOut?
  private let firstNumber: Int
  /// Standard input, where a report sends it many times.
  private var heldInput: File?

  private var template: Request?
  private var urlIndex = 0
  private var globs: (url: Glob, upload: Glob?)?
  private var position = (url: 0, upload: 0)

  init(
    _ operation: Operation, firstNumber: Int, run: Settings, environment: Environment,
    warn: @escaping (String) -> Void
  )
    throws(Failure)
  {
    self.operation = operation
    self.firstNumber = firstNumber
    let signs = operation.request.credentials.signingProvider != nil
    body = try BodyBuilder(operation.body, mayStream: !signs, warn: warn)
    trust = try TrustPolicy(operation.trust)
    var options = try operation.requestOptions(
      for: run, isJSON: body.isJSON, environment: environment, warn: warn)
    writeOut = operation.output.writeOut.map(WriteOut.init)
    options.headersOfEveryHop = writeOut?.headersOfEveryHop ?? []
    if writeOut?.showsCertificates == true {
      options.passThrough.append(CurlOption(CURLOPT_CERTINFO, true))
    }
    let netrc =
      operation.netrcFile ?? environment["NETRC"] ?? environment["HOME"].map { $0 + "/.netrc" }
    if options.usesNetrc, let netrc {
      let exists = FileSystem.status(of: netrc) != nil
      let text = exists ? try TextFile.read(netrc, purpose: "netrc file") : nil
      options.netrcFile = try NetrcFile(text, at: netrc)
      options.netrcFile?.warnings.forEach(warn)
    }
    self.options = options
    for directory in operation.trust.caDirectory?.fields(":") ?? []
    where FileSystem.status(of: directory) == nil {
      warn("--capath: there is no directory '\(directory)'")
    }
    operation.warnings.forEach(warn)
    if case .named(let baseline) = operation.diagnostics.baseline {
      baseline.hostsFile?.warnings.forEach(warn)
    }
    if let path = operation.etagToCompare, path != "-", operation.output.etagFile == nil,
      FileSystem.status(of: path) == nil
    {
      warn("--etag-compare: there is no file '\(path)', so no ETag is compared")
    }
    if operation.outputs.count > operation.urls.count {
      warn("there are more output options than URLs")
    }
  }

  private(set) lazy var resumptionRules: Resumption.Rules = {
    var rules = Resumption.Rules()
    if case .automatic = operation.output.resume { rules.continuesFile = true }
    rules.hasDigest = operation.diagnostics.checks.expectsDigest
    rules.decodesBody = operation.diagnostics.checks.seeDecodedBody
    rules.isRaw = options.isRaw == true
    rules.includesHeaders = operation.output.includesHeaders ?? options.wantsHeadOnly
    return rules
  }()

  /// Whether any of its requests may change something on the server.
  var sendsUnsafeRequest: Bool {
    options.customMethod.map { !$0.isSafeMethod } ?? (body.hasBody || !operation.uploads.isEmpty)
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
  func nextTarget() throws(Failure) -> Target? {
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
      return operation.isListed(urlAt: index) ? .remoteName : operation.output.defaultPlace
    }
    guard case .file(let template) = operation.outputs[index] else {
      return operation.outputs[index]
    }
    let name = try match.naming(template)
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

  func url(for target: Target) throws(Failure) -> URL {
    var url = try URL(target.url.text, defaultScheme: operation.defaultScheme)
    if let path = target.upload, path != "-", path != ".", url.path.hasSuffix("/") {
      let name = path.cut(atLast: "/")?.after ?? path
      url = try url.with(path: url.path + Bytes(name.percentEncoded))
    }
    return try body.query.map(url.appendingQuery) ?? url
  }

  func request(for target: Target) throws(Failure) -> Request {
    let body =
      if let path = target.upload { Request.Body.upload(try source(path)) } else { try body.make() }
    let url = try url(for: target)
    var request = template ?? Request(url: url, options: options, trust: trust)
    template = request
    request.url = url
    request.body = body
    if let path = operation.etagToCompare {
      let isFirstRun = path != "-" && FileSystem.status(of: path) == nil
      let tag =
        isFirstRun
        ? "" : try TextFile.read(path, purpose: "ETag file").replacing("\n", with: "").trimmed
      request.options.headers.append("If-None-Match: \(tag.isEmpty ? "\"\"" : tag)")
    }
    return request
  }

  private func source(_ path: Bytes) throws(Failure) -> UploadSource {
    guard path == "-" || path == "." else {
      return UploadSource(try BodyBuilder.open(upload: path))
    }
    guard !operation.diagnostics.isOrdinary else {
      return UploadSource(.standardInput, announcesSize: false)
    }
    let held = if let heldInput { heldInput } else { try Self.holdStandardInput() }
    heldInput = held
    return UploadSource(sharing: held)
  }

  private static func holdStandardInput() throws(Failure) -> File {
    let data = try TextFile.bytes("-", purpose: "upload", limit: BodyBuilder.memoryLimit)
    do {
      return try File(holding: data)
    } catch {
      throw Failure(.readError, "Cannot keep the upload in memory", because: error)
    }
  }
}
