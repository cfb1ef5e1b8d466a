import Foundation

/// Puts on the lab's nginx what real programs fetch. Each returns the path of its URL.
extension Nginx {
  /// A repository with one commit, which adds `README`.
  package func publishGitRepository(readme: String) throws -> String {
    let name = "repo-\(Lab.nextNumber()).git"
    let work = try Scratch()
    try work.write("README", readme)
    try run(
      """
      git init -q . && git add README && git -c user.name=lab -c user.email= commit -qm First &&
      git clone -q --bare . "$1" && git -C "$1" update-server-info
      """, in: work, files[name])
    return "/files/\(name)"
  }

  /// A Python package index with version 1.0 of `sample`.
  package func publishPythonIndex() throws -> String {
    let name = "index-\(Lab.nextNumber())"
    let wheel = "sample-1.0-py3-none-any.whl"
    let work = try Scratch()
    try work.write("sample.py", "")
    try work.write(
      "sample-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: sample\nVersion: 1.0\n")
    try work.write("sample-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
    try work.write("sample-1.0.dist-info/RECORD", "")
    try files.write("\(name)/index.html", "<!DOCTYPE html><a href=\"\(wheel)\">\(wheel)</a>")
    try run(#"/usr/bin/python3 -m zipfile -c "$1" *"#, in: work, files["\(name)/\(wheel)"])
    return "/files/\(name)/index.html"
  }

  /// A flat Debian repository with version 1 of each package.
  package func publishDebianRepository(packages: [String]) throws -> String {
    let name = "debian-\(Lab.nextNumber())"
    let stanzas = try packages.map { package in
      let contents = Data(String(repeating: package, count: 20000))
      try files.write("\(name)/\(package).deb", contents)
      return """
        Package: \(package)
        Version: 1
        Architecture: all
        Filename: \(package).deb
        Size: \(contents.count)
        SHA256: \(Crypto.digest("SHA256", contents).hex)

        """
    }
    try files.write("\(name)/Packages", stanzas.joined(separator: "\n"))
    return "/files/\(name)"
  }

  private func run(_ script: String, in directory: Scratch, _ argument: String) throws {
    var command = Command("sh", "-c", script, "sh", argument)
    command.directory = directory.path
    try command.check()
  }
}
