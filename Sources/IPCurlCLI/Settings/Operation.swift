import Base
import Connect
import Curl
import Diagnostics
import HTTPDNS
import IPDirect
import TLS

/// Some URLs and the options that they share: one stretch of the command line between `--next`s.
struct Operation {
  private static let listedURLLimit = 1_000_000

  /// As in curl, the first URL takes the first `-o` and the first `-T`, wherever they stand.
  var urls: [Bytes] = []
  var outputs: [OutputSettings.Place] = []
  var uploads: [Bytes] = []
  var expandsGlobs = true
  var defaultScheme = "http"

  var request = RequestOptions()
  var trust = TrustOptions()
  var dns = DNSSettings()
  var body = BodySettings()
  var output = OutputSettings()
  var retry = RetryPolicy()
  var diagnostics = DiagnosticOptions()

  /// `-Y` and `-y`. Each has a default only if the other is given.
  var lowSpeedLimit: Int?
  var lowSpeedTime: Int?
  var socksAuthMethods: AuthMethods?
  var proxyHeaders: [Bytes] = []
  var cookies: [Bytes] = []
  var cookieFiles: [Bytes] = []
  var cookieJar: Bytes?
  var dropsSessionCookies = false
  var hstsFile: Bytes?
  var netrcFile: Bytes?
  var timeCondition: Bytes?
  var etagToCompare: Bytes?
  /// `Batch` makes the resolver, because a spec may name files.
  var baselineSpec: Bytes?
  /// The ports that stand behind addresses in the files of `--ip`.
  var listedPorts: Set<Int> = []

  /// What is doubtful in its flags.
  var warnings: [String] = []
  /// Its own `--resolve` entries, without those from before a `--next`.
  var resolveEntries: [ResolveTable.Entry] = []

  /// The places in `urls` of those that `--url @FILE` has given.
  private var listedURLs: [Range<Int>] = []
  /// All that it was made from, in order.
  var flags: [Flag] = []

  /// A file of URLs counts before it has been read.
  var hasURL: Bool {
    !urls.isEmpty || flags.contains { $0.option.isNamed("url") && $0.fileText == nil }
  }

  /// Whether the last use of that option is a default.
  func hasDefault(_ name: String) -> Bool {
    flags.last { $0.option.name == name }?.isDefault == true
  }

  /// Whether a body may go to a regular file, which notes the response's version while it grows.
  var savesFiles: Bool {
    output.defaultPlace == .remoteName || output.isDownload || !listedURLs.isEmpty
      || !outputs.allSatisfy { $0.keepsNothing || $0 == .file("-") }
  }

  /// The files that its flags name to be written, but for the bodies', whose names a glob may fill in.
  var writtenFiles: [Bytes] {
    let named: [Bytes] = flags.compactMap { flag in
      if case .outputFile = flag.option.placeholder?.kind { flag.value } else { nil }
    }
    return named
      + (output.writeOut.map(WriteOut.init)?.pieces ?? []).compactMap {
        if case .output(let name) = $0 { name.removingPrefix(">>") ?? name } else { nil }
      }
  }

  func isListed(urlAt index: Int) -> Bool { listedURLs.contains { $0.contains(index) } }

  /// A line that is no URL stays in the list, so that it fails and the others keep their `-o`.
  mutating func addURLs(listedIn list: Bytes, at path: Bytes) throws(Failure) {
    let first = urls.count
    var skipped = SkippedLines(of: path)
    for line in TextLines(list) {
      let words = line.text.wordsBetweenAnySpaces
      guard let word = words.first, !word.hasPrefix("#") else { continue }
      let endsInComment = words.count > 1 && words[1].hasPrefix("#")
      let text = endsInComment ? word : line.text.trimmedOfAnySpaces
      if (try? URL(text)) == nil { skipped.add(line, because: "it is not one URL") }
      urls.append(text)
      guard urls.count - first <= Self.listedURLLimit else {
        throw Failure(.usage, "'\(path)' holds more than \(Self.listedURLLimit) URLs")
      }
    }
    warnings += skipped.warnings
    listedURLs.append(first..<urls.count)
  }

  mutating func add(_ entry: ResolveTable.Entry) {
    let replaced = request.resolveTable.add(entry)
    if let replaced, let first = resolveEntries.first, replaced.position >= first.position {
      warnings.append(
        "--resolve \(entry.server): \(entry.addresses.listed) replaces \(replaced.addresses.listed)"
          + " (to try several addresses, separate them with commas)")
    }
    resolveEntries.append(entry)
  }
}

/// The resolver flags that are only acted on once every layer has been read.
struct DNSSettings {
  enum ResolverSpec: Hashable {
    case spec(Bytes)
    case dohURL(Bytes)
  }

  /// The operations of one command share this, so that each resolver's files are read once.
  private final class Made {
    var resolvers: [ResolverSpec: Resolver] = [:]
  }

  private static let regionLimit = 256

  private(set) var sources: [ResolverSpec] = []
  /// The layer that `sources` came from.
  var layer: Settings.Layer?
  private(set) var isTyped = false
  private let made = Made()
  /// From `--client-subnet`, and the layer that they came from.
  private(set) var regions: [DiagnosticOptions.Region] = []
  var regionLayer: Settings.Layer?
  var usesCache = true
  var cacheDirectory: Bytes?
  /// From `--fallback` and `--no-fallback`. Without either, the fallback is on unless `--doh-url`
  /// is given.
  var fallsBack: Bool?

  mutating func add(_ source: ResolverSpec, in layer: Settings.Layer) {
    if self.layer != layer { sources = [] }
    self.layer = layer
    isTyped = layer == .commandLine
    // As in curl, the last `--doh-url` wins, and an empty one is none.
    if case .dohURL = source { sources.removeAll { if case .dohURL = $0 { true } else { false } } }
    if source != .dohURL("") { sources.append(source) }
  }

  mutating func add(_ region: DiagnosticOptions.Region, in layer: Settings.Layer) throws(Failure) {
    if regionLayer != layer { regions = [] }
    regionLayer = layer
    regions = regions.filter { $0 != region } + [region]
    guard regions.count <= Self.regionLimit else {
      throw Failure(.usage, "there may be at most \(Self.regionLimit) networks")
    }
  }

  func apply(to options: inout DNSOptions, environment: Environment, warn: (String) -> Void)
    throws(Failure)
  {
    options.clientSubnet = regions.last?.subnet
    options.isDefaultChain = sources.isEmpty
    options.resolvers = sources.isEmpty ? Resolver.defaultChain : []
    for source in sources {
      options.resolvers.append(try resolver(from: source, environment: environment, warn: warn))
    }
    options.fallsBack = fallsBack ?? !options.resolvers.contains(where: \.isDoHURL)
    options.believesSystem = fallsBack == true
    options.cacheDirectory =
      usesCache
      ? cacheDirectory
        ?? environment.baseDirectory("XDG_CACHE_HOME", fallback: ".cache").map { $0 + "/ipcurl" }
      : nil
  }

  private func resolver(from source: ResolverSpec, environment: Environment, warn: (String) -> Void)
    throws(Failure) -> Resolver
  {
    if let known = made.resolvers[source] { return known }
    let resolver =
      switch source {
      case .spec(let spec): try Resolver(spec: spec, environment: environment)
      case .dohURL(let url): try Resolver(dohURL: url)
      }
    resolver.hostsFile?.warnings.forEach(warn)
    made.resolvers[source] = resolver
    return resolver
  }
}

/// Where responses are written.
struct OutputSettings {
  enum Place: Equatable {
    case standardOutput
    case file(Bytes)
    case remoteName
    case nowhere

    /// Whether it names no file that would hold the body.
    var keepsNothing: Bool {
      self == .standardOutput || self == .nowhere || self == .file("/dev/null")
    }
  }

  enum Resume {
    case offset(Int)
    /// From the size of the existing file.
    case automatic
  }

  var defaultPlace = Place.standardOutput
  var directory: Bytes?
  var createsDirectories = false
  /// `nil` overwrites a file that the user named, and no other.
  var clobbers: Bool?
  var skipsExisting = false
  var removesOnError = false
  var takesNameFromHeader = false
  var setsRemoteTime = false
  var setsAttributes = false
  /// `nil` leaves it to `-I`.
  var includesHeaders: Bool?
  var headerFile: Bytes?
  var etagFile: Bytes?
  var writeOut: Bytes?
  var failsWithBody = false
  var resume: Resume?
  var isDownload = false
  /// `--split`.
  var split: Int?
  /// `-N`.
  var isUnbuffered = false

  var readsHeaders: Bool {
    takesNameFromHeader || setsRemoteTime || setsAttributes || etagFile != nil || writeOut != nil
      || resume != nil
  }
}

/// The flags that make a request's body or query.
struct BodySettings {
  enum Piece {
    case text(Bytes)
    case raw(Bytes)
    case binary(Bytes)
    case urlEncoded(Bytes)
    case json(Bytes)
  }

  var pieces: [Piece] = []
  var formFields: [(text: Bytes, isLiteral: Bool)] = []
  var queries: [Bytes] = []
  var goesInQuery = false
}
