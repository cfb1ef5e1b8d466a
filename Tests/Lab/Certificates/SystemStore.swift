import Foundation

/// A stand-in for `/etc/ssl/certs`: the machine's CAs and more, as a bundle and by hashed name.
package struct SystemStore: Sendable {
  package static let location = "/etc/ssl/certs"
  package static let bundleName = "ca-certificates.crt"
  package static let bundlePath = "\(location)/\(bundleName)"

  /// The text of the machine's own bundle.
  package static var machineBundle: String {
    get throws { try String(contentsOfFile: bundlePath, encoding: .utf8) }
  }

  package let directory: Scratch

  package init(adding authorities: Certificate...) throws {
    directory = try Scratch()
    try Command("cp", "-RL", Self.location + "/.", directory.path).check()
    let bundle = try directory.read(Self.bundleName)
    try directory.write(Self.bundleName, bundle + Data(authorities.map(\.pem).joined()))
    // After the bundle, so that the directory is not the older of the two.
    for authority in authorities { try directory.write(authority.hashedName, authority.pem) }
  }

  /// Words to put before a program so that it alone sees this store. Needs `Lab.isIsolated`.
  package var wrapper: [String] {
    let script = #"mount --bind "$1" "$2" && shift 2 && exec "$@""#
    return ["unshare", "--mount", "sh", "-c", script, "sh", directory.path, Self.location]
  }

  /// Makes this the store of every process in the lab's namespace.
  package func install() throws {
    guard Lab.isIsolated else { throw LabError("run this under scripts/isolate") }
    try Command("mount", "--bind", directory.path, Self.location).check()
  }
}
