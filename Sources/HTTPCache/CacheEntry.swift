import Base
import Curl
import TLS

/// The status, headers and metadata of a stored response. Its body follows it in the file.
///
///     ipcurl-http 1 CHECKSUM
///     KEY VARIANT RECEIVED UPTIME DELAY HAS-BODY SIZE WIRE-SIZE BODY-CHECKSUM [system]
///     HTTP/1.1 200 OK
///     Name: value
///     (an empty line)
///
/// Numbers have a fixed width, so the text can be written again once the body's size is known.
package struct CacheEntry: Equatable {
  static let sizeLimit = 65536
  private static let signature: Bytes = "ipcurl-http 1 "
  private static let systemMark: Bytes = "system"
  private static let numberWidth = 15

  var key = Self.checksum("")
  /// A digest of the request headers that `Vary` names.
  var variant = Self.checksum("")
  var received: ClockReading
  /// Milliseconds from the request to the response.
  var delay: Int
  /// False for a redirect that was followed, whose body nobody read.
  package var hasBody = true
  package var bodySize = 0
  /// Before `--compressed` decoded it.
  package var wireSize = 0
  var bodyChecksum = Self.checksum("")
  /// Only system DNS vouches for its server: no certificate was verified.
  package var restsOnSystemDNS = false
  let statusLine: Bytes
  package let status: Int
  package var headers: [Header]

  package init?(statusLine: Bytes, headers: [Header], received: ClockReading, delay: Seconds = 0) {
    let statusLine = statusLine.upTo("\n").upTo("\r")
    let words = statusLine.words
    guard words.count >= 2, words[0].hasPrefix("HTTP/"), words[1].count == 3,
      let status = words[1].wholeNumber
    else { return nil }
    self.statusLine = statusLine
    self.status = status
    self.received = received
    self.delay = delay.wholeMilliseconds
    self.headers = headers.map { Header(name: $0.name, value: $0.value.trimmed) }
  }

  /// The entry at the start of a file, and where its body begins. `nil` for any damage.
  package static func parse(_ contents: Bytes) -> (entry: CacheEntry, bodyOffset: Int)? {
    guard let end = contents.offset(of: "\n\n"),
      let (first, text) = contents.taking(end).cut(at: "\n"), first == signature + checksum(text)
    else { return nil }
    return CacheEntry(text: text).map { ($0, end + 2) }
  }

  /// Reads what the checksum covers.
  package init?(text: Bytes) {
    let lines = text.fields("\n")
    let fields = lines[0].fields(" ")
    guard lines.count >= 2, fields.count == 9 || fields.dropFirst(9) == [Self.systemMark],
      [fields[0], fields[1], fields[8]].allSatisfy({ Bytes(hex: $0)?.count == 16 })
    else { return nil }
    let numbers = fields[2..<8].filter { $0.count == Self.numberWidth }.compactMap(\.wholeNumber)
    let headers = lines.dropFirst(2).compactMap { $0.cut(at: ": ") }
    guard numbers.count == 6, headers.count == lines.count - 2 else { return nil }
    self.init(
      statusLine: lines[1], headers: headers.map { Header(name: $0.before, value: $0.after) },
      received: ClockReading(milliseconds: (numbers[0], numbers[1])))
    restsOnSystemDNS = fields.count > 9
    key = fields[0]
    variant = fields[1]
    bodyChecksum = fields[8]
    delay = numbers[2]
    hasBody = numbers[3] != 0
    bodySize = numbers[4]
    wireSize = numbers[5]
  }

  package var text: Bytes {
    let numbers = [received.wall, received.uptime, delay, hasBody ? 1 : 0, bodySize, wireSize]
      .map { Bytes(String($0).padded(left: Self.numberWidth, with: "0")) }
    let fields =
      [key, variant] + numbers + [bodyChecksum] + (restsOnSystemDNS ? [Self.systemMark] : [])
    return ([fields.joined(by: " ")] + lines).joined(by: "\n")
  }

  package var serialized: Bytes {
    let text = text
    return "\(Self.signature)\(Self.checksum(text))\n\(text)\n\n"
  }

  /// The status line and the headers, without line ends.
  package var lines: [Bytes] { [statusLine] + headers.map { "\($0.name): \($0.value)" } }

  /// As `%{http_version}` has it.
  package var httpVersion: String {
    let version = statusLine.dropping(5).upTo(" ")
    return (version.removingSuffix(".0") ?? version).string
  }

  package static func checksum(_ data: Bytes) -> Bytes { checksum(digest: SHA256.digest(data)) }
  static func checksum(digest: Bytes) -> Bytes { Bytes(digest.taking(16).hex) }
}
