// swift-tools-version: 6.0
import PackageDescription

let package = Package(
  name: "ipcurl",
  targets: [
    .systemLibrary(name: "COpenSSL"),

    .target(name: "Lab", dependencies: ["COpenSSL"], path: "Tests/Lab"),
    .executableTarget(name: "LabTool", dependencies: ["Lab"], path: "Tests/LabTool"),
    .testTarget(name: "EndToEndTests", dependencies: ["Lab"]),
  ]
)
