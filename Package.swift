// swift-tools-version: 6.0
import PackageDescription

// The product uses neither of these runtimes, and this keeps them from creeping into start-up.
let lean: [SwiftSetting] = [
  .unsafeFlags([
    "-Xfrontend", "-disable-implicit-concurrency-module-import",
    "-Xfrontend", "-disable-implicit-string-processing-module-import",
  ]),
  // Debug builds, which the unit tests and the fuzzers use, keep the checks on exclusive access.
  .unsafeFlags(
    ["-cross-module-optimization", "-enforce-exclusivity=unchecked"], .when(configuration: .release)
  ),
  // The runtime would otherwise find each generic type by parsing its name, which is a tenth of a
  // short run.
  .unsafeFlags(
    ["-Xfrontend", "-disable-concrete-type-metadata-mangled-name-accessors"],
    .when(configuration: .release)),
  // With a section for each function, the linker can drop and reorder them.
  .unsafeFlags(["-Xfrontend", "-function-sections"], .when(configuration: .release)),
]

let quickToLoad: [LinkerSetting] = [
  .unsafeFlags(
    [
      "-use-ld=lld", "-L", "\(Context.packageDirectory)/Linker", "-Xclang-linker", "-static-libgcc",
      "-Xlinker", "--icf=safe", "-Xlinker", "--no-export-dynamic", "-Xlinker",
      "-zpack-relative-relocs",
    ], .when(platforms: [.linux], configuration: .release))
]

// Loading even libc would be a quarter of a warm call.
let withoutLoader: [LinkerSetting] = [
  .unsafeFlags(
    ["-use-ld=lld", "-static-executable", "-Xlinker", "--no-export-dynamic"],
    .when(platforms: [.linux], configuration: .release))
]

// The linker can then leave out of ipcurl-warm the functions that need libidn2 and libpsl.
let separable: [SwiftSetting] = [
  .unsafeFlags(
    ["-Xfrontend", "-internalize-at-link"],
    .when(configuration: .release))
]

// Most of this code runs once, where the pages that it spans cost more than its instructions.
let small: [SwiftSetting] = [.unsafeFlags(["-Osize"], .when(configuration: .release))]

func module(_ name: String, uses dependencies: [Target.Dependency], _ more: [SwiftSetting] = [])
  -> Target
{
  .target(name: name, dependencies: dependencies, swiftSettings: lean + more)
}

let package = Package(
  name: "ipcurl",
  targets: [
    .systemLibrary(name: "CCurl"),
    .systemLibrary(name: "CHTTPParser"),
    .systemLibrary(name: "COpenSSL"),
    .systemLibrary(name: "CResolv"),
    .systemLibrary(name: "CSystem"),
    // The valgrind of Debian 12 cannot read clang's DWARF 5.
    .target(name: "CRuntimeStart", cSettings: [.unsafeFlags(["-gdwarf-4"])]),
    .target(name: "CEarlyResponse", cSettings: [.unsafeFlags(["-gdwarf-4"])]),
    module("Base", uses: ["CSystem"], separable),
    module("Curl", uses: ["Base", "CCurl"]),
    module("TLS", uses: ["Base", "COpenSSL"]),
    module("HTTPDNS", uses: ["Base", "Curl", "TLS", "CResolv"], small),
    module("HTTPCache", uses: ["Base", "Curl", "TLS"], small),
    module("Connect", uses: ["Base", "CCurl", "Curl", "TLS"]),
    module("Resolve", uses: ["Base", "CCurl", "Curl", "TLS", "HTTPDNS", "Connect"]),
    module(
      "IPDirect",
      uses: ["Base", "CCurl", "Curl", "TLS", "HTTPDNS", "HTTPCache", "Connect", "Resolve"]),
    module(
      "Diagnostics", uses: ["Base", "Curl", "TLS", "HTTPDNS", "Connect", "Resolve", "IPDirect"],
      small),
    module("Download", uses: ["Base", "CCurl", "Curl", "TLS", "HTTPDNS", "IPDirect"], small),
    module(
      "ProxyServer",
      uses: ["Base", "CHTTPParser", "Curl", "TLS", "HTTPDNS", "Connect", "IPDirect"],
      small),
    module("WarmLink", uses: ["Base"]),
    module(
      "Warm", uses: ["Base", "CCurl", "Curl", "TLS", "Connect", "IPDirect", "WarmLink"], small),
    module(
      "IPCurlCLI",
      uses: [
        "Base", "CCurl", "Curl", "TLS", "HTTPDNS", "Connect", "IPDirect", "Diagnostics",
        "Download", "ProxyServer", "WarmLink", "Warm",
      ],
      small),
    .executableTarget(
      name: "ipcurl", dependencies: ["Base", "CEarlyResponse", "CRuntimeStart", "IPCurlCLI"],
      swiftSettings: lean,
      linkerSettings: quickToLoad),
    .executableTarget(
      name: "ipcurl-warm", dependencies: ["Base", "CRuntimeStart", "WarmLink"], swiftSettings: lean,
      linkerSettings: withoutLoader),

    .target(name: "Lab", dependencies: ["COpenSSL"], path: "Tests/Lab"),
    .executableTarget(name: "LabTool", dependencies: ["Lab"], path: "Tests/LabTool"),
    .testTarget(name: "EndToEndTests", dependencies: ["Lab", "IPCurlCLI"]),
    .testTarget(name: "UnitTests", dependencies: ["IPCurlCLI"]),
  ]
)

// It links only with libFuzzer, so it is there only for scripts/fuzz.
if Context.environment["IPCURL_FUZZ"] != nil {
  package.targets.append(
    .executableTarget(
      name: "Fuzz", dependencies: ["IPCurlCLI"], path: "Tests/Fuzz",
      // gold does not let our main take the place of libFuzzer's.
      linkerSettings: [.unsafeFlags(["-use-ld=lld"])]))
}

// make test-asan runs the end-to-end tests from their usual build, so it need not compile them again.
if Context.environment["IPCURL_UNIT_TESTS_ONLY"] != nil {
  package.targets.removeAll { ["Lab", "LabTool", "EndToEndTests"].contains($0.name) }
}
