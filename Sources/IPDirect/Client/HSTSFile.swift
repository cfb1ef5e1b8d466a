import Base
import Curl

/// The `--hsts` file, in curl's format. Each line is `HOST "EXPIRY"`, and a dot before the host
/// means that its subdomains are included.
enum HSTSFile {
  private static let noExpiry: Bytes = "unlimited"

  /// The entries that have not expired by `now`. As in curl, a host that is listed twice keeps its first line with the later expiry.
  static func entries(in text: Bytes, at now: Int, onSkipped: (TextLines.Line) -> Void = { _ in })
    -> [HSTSEntry]
  {
    var entries: [HSTSEntry] = []
    var positions: [Bytes: Int] = [:]
    for line in TextLines(text) {
      let trimmed = line.text.withPlainSpaces.trimmed
      guard !trimmed.isEmpty, !trimmed.hasPrefix("#") else { continue }
      guard let entry = entry(in: trimmed) else {
        onSkipped(line)
        continue
      }
      guard entry.expiry ?? .max > now else { continue }
      guard let position = positions[entry.host.lowercased] else {
        positions[entry.host.lowercased] = entries.count
        entries.append(entry)
        continue
      }
      if entry.outlasts(entries[position]) { entries[position].expiry = entry.expiry }
    }
    return entries
  }

  static func text(of entries: [HSTSEntry]) -> Bytes {
    let lines = entries.map { entry -> Bytes in
      "\(entry.includesSubdomains ? "." : "")\(entry.host) \"\(entry.expiryText ?? noExpiry)\"\n"
    }
    return "# HSTS hosts. Written by ipcurl, in the format that curl reads.\n"
      + lines.joined(by: "")
  }

  private static func entry(in line: Bytes) -> HSTSEntry? {
    guard let (before, after) = line.cut(at: "\""), before.words.count == 1,
      before.last?.isSpace == true
    else { return nil }
    let date = after.upTo("\"")
    let expiry = Libcurl.parseDate(date)
    guard expiry != nil || date == noExpiry else { return nil }
    guard let spelled = try? Hostname.punycode(before.trimmed), spelled.isBareHost else {
      return nil
    }
    let host = spelled.removingPrefix(".") ?? spelled
    return HSTSEntry(
      host: host.removingSuffix(".") ?? host, includesSubdomains: spelled.hasPrefix("."),
      expiry: expiry)
  }
}
