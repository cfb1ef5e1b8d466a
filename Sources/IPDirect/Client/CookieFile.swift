import Base

/// A jar or a header dump, with its lines put as libcurl takes them. libcurl would drop any other line
/// without a word.
package struct CookieFile {
  /// libcurl reads no longer line, and no longer name and value.
  private static let lineLimit = 4998
  private static let pairLimit = 4096

  package private(set) var text = Bytes()
  package private(set) var warnings: [String] = []

  /// Takes text that `TextFile` has decoded.
  package init(_ given: Bytes, at path: Bytes) {
    var skipped = SkippedLines(of: path)
    var firstSkipped: Int?
    var isHeaderDump = false
    for line in TextLines(given) {
      let trimmed = line.text.trimmedOfAnySpaces
      guard !trimmed.isEmpty, !trimmed.hasPrefix("#") || trimmed.hasPrefix("#HttpOnly_") else {
        continue
      }
      isHeaderDump = isHeaderDump || trimmed.hasPrefix("HTTP/")
      let isHeader = trimmed.headerName == "set-cookie"
      let read = isHeader ? Self.header(trimmed) : Self.jarLine(line.text)
      if let read, read.count <= Self.lineLimit {
        text += read + "\n"
        if isHeader, !Self.hasDomain(read) {
          skipped.add(line, saying: "the cookie has no Domain, so it is sent to no host name")
        }
      } else if isHeader || read != nil || !isHeaderDump {
        firstSkipped = firstSkipped ?? line.number
        skipped.add(
          line,
          because: "it is not a Set-Cookie header or a jar's seven fields, as libcurl takes them")
      }
    }
    guard text.isEmpty, let firstSkipped else {
      warnings = skipped.warnings
      return
    }
    // Such as a browser's JSON export, of which every line would get a warning.
    warnings = [
      "\(path):\(firstSkipped): the file gave no cookies: it needs Set-Cookie lines, or a jar's tab-separated fields"
    ]
  }

  private static func header(_ line: Bytes) -> Bytes? {
    guard let value = line.cut(at: ":")?.after.trimmedOfAnySpaces,
      let pair = value.upTo(";").cut(at: "="),
      !pair.before.isEmpty, pair.before.count + pair.after.count <= pairLimit
    else { return nil }
    return "Set-Cookie: " + value
  }

  /// Without one, libcurl sends the cookie only to a URL whose host is an IP address.
  private static func hasDomain(_ header: Bytes) -> Bool {
    header.fields(";").dropFirst().contains { $0.upTo("=").trimmed.equalsIgnoringCase("domain") }
  }

  /// The fields are the domain, whether subdomains match, the path, whether it is for HTTPS only, the
  /// expiry, the name and the value.
  private static func jarLine(_ line: Bytes) -> Bytes? {
    var fields = line.fields("\t")
    if fields.count < 6 { fields = line.wordsBetweenAnySpaces }
    // Columns may be lined up with several tabs.
    if fields.count > 7 { fields.removeAll(where: \.isEmpty) }
    // The oldest jars have no path.
    if fields.count == 6, fields[2] == "TRUE" || fields[2] == "FALSE" { fields.insert("/", at: 2) }
    if fields.count == 6 { fields.append("") }
    guard fields.count == 7 else { return nil }
    for index in 0..<6 { fields[index] = fields[index].trimmedOfAnySpaces }
    if fields[2].isEmpty { fields[2] = "/" }
    guard (fields[0].removingPrefix("#HttpOnly_") ?? fields[0]).isBareHost,
      let includesSubdomains = flag(fields[1]), let isSecure = flag(fields[3]),
      let expiry = expiry(fields[4]), !fields[5].isEmpty
    else { return nil }
    fields[1] = includesSubdomains
    fields[3] = isSecure
    fields[4] = expiry
    return hasLawfulPrefix(fields) ? fields.joined(by: "\t") : nil
  }

  /// libcurl takes every word but TRUE for false.
  private static func flag(_ field: Bytes) -> Bytes? {
    switch field.lowercased {
    case "true", "yes", "1": "TRUE"
    case "false", "no", "0", "": "FALSE"
    default: nil
    }
  }

  /// Exporters write a session cookie's as nothing, -1 or a word, and others with a fraction.
  private static func expiry(_ field: Bytes) -> Bytes? {
    guard !field.isEmpty, field != "-1", !field.equalsIgnoringCase("session") else { return "0" }
    return field.decimalNumber == nil || field.upTo(".").wholeNumber == nil ? nil : field.upTo(".")
  }

  /// RFC 6265bis, 4.1.3.
  private static func hasLawfulPrefix(_ fields: [Bytes]) -> Bool {
    let isSecure = fields[3] == "TRUE"
    if fields[5].hasPrefix("__Secure-") { return isSecure }
    return !fields[5].hasPrefix("__Host-")
      || (isSecure && fields[2] == "/" && fields[1] == "FALSE")
  }
}
