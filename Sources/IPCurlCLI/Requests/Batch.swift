import Base
import CCurl
import Curl
import HTTPDNS
import IPDirect
import TLS

/// An operation with its input files read and its options checked. `Command` makes one for each
/// operation before any traffic.
final class Batch {
  let operation: Operation
  let options: RequestOptions
  let trust: TrustPolicy
  let body: BodyBuilder
  let writeOut: WriteOut?
  /// Where a large body for a stream is held back.
  let temporaryDirectory: Bytes
  var targets: Targets
  /// Standard input, where a report sends it many times.
  private var heldInput: File?

  /// All its requests are copies of the first, and so share their options.
  private var template: Request?
  /// The ports in the files of `--ip` that have not been warned of.
  private var unmentionedPorts: Set<Int>
  private let warn: (String) -> Void

  init(
    _ given: Operation, firstNumber: Int, run: Settings, environment: Environment,
    warn: @escaping (String) -> Void
  )
    throws(Failure)
  {
    var operation = given
    if let spec = operation.baselineSpec {
      let baseline = try Failure.prefixing("option --baseline") {
        try Resolver(spec: spec, environment: environment)
      }
      baseline.hostsFile?.warnings.forEach(warn)
      operation.diagnostics.baseline = baseline
    }
    if operation.diagnostics.asksRegions { operation.diagnostics.regions = operation.dns.regions }
    operation.describeRequestToChecks()
    self.operation = operation
    self.warn = warn
    unmentionedPorts = operation.listedPorts
    temporaryDirectory = environment["TMPDIR"] ?? HeldBytes.usualDirectory
    targets = Targets(of: operation, firstNumber: firstNumber)
    let signs = operation.request.credentials.signingProvider != nil
    body = try BodyBuilder(operation.body, mayStream: !signs, warn: warn)
    trust = try TrustPolicy(operation.trust)
    var options = try operation.requestOptions(
      for: run, isJSON: body.isJSON, environment: environment, warn: warn)
    writeOut = operation.output.writeOut.map(WriteOut.init)
    options.headersOfEveryHop = writeOut?.headersOfEveryHop ?? []
    if writeOut?.showsCertificates == true {
      options.passThrough += [CurlOption(CURLOPT_CERTINFO, true)].leavingResponse
    }
    let netrc =
      operation.netrcFile ?? environment["NETRC"] ?? environment["HOME"].map { $0 + "/.netrc" }
    if options.usesNetrc, let netrc {
      let needsLogin = options.credentials.login == nil && operation.diagnostics.mode != .lookup
      let isRequired = needsLogin && options.netrc == .required && !operation.hasDefault("netrc")
      let isRead = isRequired || FileSystem.status(of: netrc) != nil
      let text = isRead ? try TextFile.read(netrc, purpose: "netrc file") : nil
      options.netrcFile = try NetrcFile(text, at: netrc)
      options.netrcFile?.warnings.forEach(warn)
    }
    self.options = options
    for directory in operation.trust.caDirectory?.fields(":") ?? []
    where FileSystem.status(of: directory) == nil {
      warn("--capath: there is no directory '\(directory)'")
    }
    operation.warnings.forEach(warn)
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

  func url(for target: Target) throws(Failure) -> URL {
    var url = try URL(target.url.text, defaultScheme: operation.defaultScheme)
    if let path = target.upload, path != "-", path != ".", url.path.hasSuffix("/") {
      let name = path.cut(atLast: "/")?.after ?? path
      url = try url.with(path: url.path + Bytes(name.percentEncoded))
    }
    return try body.query.map(url.appendingQuery) ?? url
  }

  /// Whether it is a name that is probed without a scheme, so that certificates can judge its addresses.
  func probesHTTPSFirst(_ target: Target) -> Bool {
    operation.diagnostics.mode == .probe && !URL.startsWithScheme(target.url.text)
      && !operation.flags.contains { $0.option.isNamed("proto-default") }
      && options.schemes.contains("https") && (try? url(for: target))?.address == nil
  }

  func request(for target: Target) throws(Failure) -> Request {
    let body =
      if let path = target.upload { Request.Body.upload(try source(path)) } else { try body.make() }
    let url = try url(for: target)
    var request = template ?? Request(url: url, options: options, trust: trust)
    if template == nil { template = request }
    request.url = url
    request.body = body
    if !unmentionedPorts.isEmpty { warnOfPorts(otherThanThatOf: url, for: target) }
    if let path = operation.etagToCompare {
      let isFirstRun = path != "-" && FileSystem.status(of: path) == nil
      let tag =
        isFirstRun
        ? "" : try TextFile.read(path, purpose: "ETag file").replacing("\n", with: "").trimmed
      request.options.headers.append("If-None-Match: \(tag.isEmpty ? "\"\"" : tag)")
    }
    return request
  }

  private func warnOfPorts(otherThanThatOf url: URL, for target: Target) {
    let port = url.explicitPort ?? (probesHTTPSFirst(target) ? 443 : url.port)
    let others = unmentionedPorts.subtracting([port])
    guard !others.isEmpty else { return }
    unmentionedPorts.subtract(others)
    let shown = others.sorted().prefix(8).map(String.init) + (others.count > 8 ? ["..."] : [])
    warn(
      "--ip: the file names port \(shown.joined(separator: ", ")), but the URL's port \(port) is used"
    )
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
    return try Failure.prefixing("Cannot keep the upload in memory", code: .readError) {
      try File(holding: data)
    }
  }
}
