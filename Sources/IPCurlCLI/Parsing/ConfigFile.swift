import Base

/// Config files in curl's syntax: one flag to a line.
enum ConfigFile {
  /// `[--]name [=:] value`, where the value may be quoted.
  struct Entry {
    let flag: Bytes
    private(set) var value: Bytes?
    /// What its writer may have meant otherwise. The line is read as curl reads it.
    private(set) var warning: String?

    /// `nil` for a blank line or a comment.
    init?(_ untrimmed: Bytes) {
      let line = Self.withPlainSpacesBeforeValue(untrimmed).trimmed
      guard let first = line.first, first != "#", first != "/", first != "*" else { return nil }
      let isDashed = first == "-"
      func separates(_ byte: UInt8) -> Bool {
        byte.isSpace || (!isDashed && (byte == "=" || byte == ":"))
      }
      let length = line.array.prefix { !separates($0) && !(line.hasPrefix("--") && $0 == "=") }
        .count
      flag = isDashed ? line.taking(length) : "--" + line.taking(length)
      let skipped = line.has("=", at: length) ? length + 1 : length
      let rest = Bytes(line.array[skipped...].drop(while: separates))
      if rest.hasPrefix("\"") {
        var after = rest.array[...]
        // Like curl, this takes the end of the line for a closing quote that is missing.
        value = after.takeQuoted(escapes: "tnrv").text
        guard Bytes(after).wordsBetweenAnySpaces.first?.hasPrefix("#") == false else { return }
        warning = "the text after the quoted value of \(flag) is skipped"
      } else if !rest.isEmpty, !rest.hasPrefix("#") {
        let words = rest.words
        value = words.first
        if words.count > 1, !words[1].hasPrefix("#") {
          warning = "only the first word is the value of \(flag); put double quotes around it"
        } else if rest.hasPrefix("'") {
          warning = "the single quote is part of the value of \(flag); use double quotes"
        }
      }
    }

    /// A no-break space in a value is the user's own. Before the value it can only be meant as a space.
    private static func withPlainSpacesBeforeValue(_ line: Bytes) -> Bytes {
      var rest = line.array[...]
      var start = Bytes()
      var hasName = false
      var isPastName = false
      while let byte = rest.first {
        let space = rest.lengthOfSpace
        let separates = space != nil || byte == "=" || byte == ":"
        guard separates || !isPastName else { break }
        isPastName = hasName && separates
        hasName = hasName || !separates
        start.append(space ?? 1 > 1 ? 0x20 : byte)
        rest = rest.dropFirst(space ?? 1)
      }
      return start + Bytes(rest)
    }
  }

  /// curl's file and ours, where they exist.
  static func defaults(
    _ environment: Environment,
    where exists: (Bytes) -> Bool = { FileSystem.status(of: $0)?.isDirectory == false }
  ) -> [(path: Bytes, layer: Settings.Layer)] {
    let curlHome = environment["CURL_HOME"]
    let home = environment["HOME"]
    let configHome = environment["XDG_CONFIG_HOME"]
    let places: [(Bytes?, Bytes)] = [
      (curlHome, ".curlrc"), (configHome, ".curlrc"), (configHome, "curlrc"), (home, ".curlrc"),
      (configHome == nil ? curlHome : nil, ".config/curlrc"),
      (configHome == nil ? home : nil, ".config/curlrc"),
      (home == nil ? environment.accountHome : nil, ".curlrc"),
    ]
    let curlrc = places.lazy.compactMap { directory, name in directory.map { $0 + "/" + name } }
      .first(where: exists)
    let ours = environment.baseDirectory("XDG_CONFIG_HOME", fallback: ".config").map {
      $0 + "/ipcurl/config"
    }
    return (curlrc.map { [($0, .curlrc)] } ?? [])
      + (ours.flatMap { exists($0) ? [($0, .config)] : nil } ?? [])
  }
}
