import Lab

/// What the libcurl that the binary loads can do.
enum LoadedLibcurl {
  private static let description = (try? Client().run("-V").out) ?? ""

  static func has(_ feature: String) -> Bool {
    description.split(whereSeparator: \.isWhitespace).contains { $0 == feature }
  }

  static var isStatic: Bool { has("Static:") }

  static func isAtLeast(_ major: Int, _ minor: Int) -> Bool {
    guard let match = description.firstMatch(of: #/libcurl/(\d+)\.(\d+)/#) else { return false }
    return (Int(match.1) ?? 0, Int(match.2) ?? 0) >= (major, minor)
  }

  /// False after `make test LIBCURL=PREFIX` and `make test-static`.
  static var isThatOfSystemCurl: Bool {
    let ofCurl = (try? Client(program: "curl").run("-V").out) ?? ""
    return version(in: description) == version(in: ofCurl)
  }

  private static func version(in text: String) -> Substring? {
    text.firstMatch(of: #/libcurl/\S+/#)?.output
  }
}
