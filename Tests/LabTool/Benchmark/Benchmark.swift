import Foundation
import Lab

/// Times ipcurl beside its peers. A missed target is printed; a wrong reply is an error.
struct Benchmark {
  /// Another client, and the options that it needs in the lab.
  struct Peer {
    let name: String
    let client: Client
    var options: [String] = []
  }

  private static let sections: KeyValuePairs<String, @Sendable (Benchmark) throws -> Void> = [
    "overview": Overview.run,
    "authorities": { try $0.formsOfAuthorities() },
    "scale": { try $0.scale() },
    "download": { try $0.downloads() },
    "inputs": { try $0.largeInputs() },
    "warm": { try $0.warmCalls() },
    "proxy": { try $0.proxies() },
    "study": { try $0.study() },
    "faults": {
      try $0.addressFaults()
      try $0.resolverFaults()
      try $0.lyingResolver()
    },
  ]

  let network: Network
  /// The system's curl, against which the targets are set, and then any newer one.
  let curls: [Peer]
  let xh: Peer?
  /// The path of another build of ipcurl, such as the last release.
  let earlierBuild: String?
  let staticProgram: String
  /// The prefix of the libraries that it was linked with.
  let staticLibraries: String

  var site: Nginx { network.nginx }
  var greeting: String { "hello from \(Nginx.www)\n" }

  static func run(sections wanted: [String]) throws {
    let names = sections.map(\.key)
    if let unknown = wanted.first(where: { !names.contains($0) }) {
      throw LabError("no section \(unknown); there are \(names.joined(separator: ", "))")
    }
    // Every client then trusts the lab by default, at the cost of a real CA store.
    try SystemStore(adding: .authority).install()
    let benchmark = try Benchmark()
    defer { benchmark.network.stop() }
    try benchmark.describeSetUp()
    for (name, section) in sections where wanted.isEmpty || wanted.contains(name) {
      try section(benchmark)
    }
  }

  private init() throws {
    func required(_ name: String) throws -> String {
      guard let value = ProcessInfo.processInfo.environment[name] else {
        throw LabError("\(name) is not set; use make bench")
      }
      return value
    }
    staticProgram = try required("IPCURL_STATIC_BINARY")
    staticLibraries = try required("IPCURL_STATIC_LIBRARIES")
    network = try Network()
    let directory = ProcessInfo.processInfo.environment["PEERS"]
    func extra(_ name: String) -> String? {
      directory.flatMap { try? Command.locate("\($0)/\(name)") }
    }
    var curls = [try Self.peer("curl")]
    if let path = extra("curl") {
      // A curl from elsewhere has a bundle of its own, without the lab's CA.
      curls.append(try Self.peer(path, options: ["--cacert", SystemStore.bundlePath]))
    }
    self.curls = curls
    xh = try extra("xh").map {
      try Self.peer(
        $0, options: ["--ignore-stdin", "--body", "--resolve", "\(Nginx.www):127.0.0.1"])
    }
    earlierBuild = extra("ipcurl")
  }

  /// ipcurl with these resolvers. Its cache is emptied before each sample when `isCold`.
  func ipcurl(
    _ arguments: [String], resolvers: [String]? = nil, isCold: Bool = false,
    measuresMemory: Bool = false
  ) throws -> Contender {
    let client = try Client(resolvers: resolvers ?? [network.dnsdist.dohURL])
    return try Contender(
      "ipcurl", client, ["-sS", "--no-fallback"] + arguments, measuresMemory: measuresMemory
    ) {
      if isCold { try? FileManager.default.removeItem(atPath: client.home[".cache"]) }
    }
  }

  /// Each curl with these arguments.
  func curl(_ arguments: [String]) throws
    -> [Contender]
  {
    try curls.map {
      try Contender($0.name, $0.client, ["-sS"] + $0.options + arguments)
    }
  }

  /// What tells curl where the site is.
  func pin(port: Int? = nil) -> [String] {
    ["--resolve", "\(Nginx.www):\(port ?? site.httpsPort):127.0.0.1"]
  }

  private static func peer(_ program: String, options: [String] = []) throws -> Peer {
    let version = try Command(program, "--version").check().out.split(
      whereSeparator: \.isWhitespace)
    return Peer(
      name: version.prefix(2).joined(separator: " "), client: try Client(program: program),
      options: options)
  }

  private func describeSetUp() throws {
    func text(_ path: String) -> String {
      FileHandle(forReadingAtPath: path)?.readDataToEndOfFile().text ?? ""
    }
    let processor = text("/proc/cpuinfo").split(separator: "\n").first {
      $0.hasPrefix("model name")
    }
    let bundle = text(SystemStore.bundlePath)
    say(
      """
      ## Benchmark

      - \(try Client().run("-V").out.prefix { $0 != "\n" })
      - \(ProcessInfo.processInfo.activeProcessorCount) cores of\
      \(processor?.split(separator: ":").last ?? " an unnamed processor"), shared with the servers
      - \(bundle.ranges(of: "BEGIN CERTIFICATE").count) CAs in the system's store, \
      \(Client.openSSLSettings ?? "the system's file") as OpenSSL's configuration, and a clean environment
      - Times are medians from start to exit. The clients of a comparison take turns, in shuffled order.
      """)
  }
}
