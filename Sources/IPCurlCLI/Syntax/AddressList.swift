import Base

/// The file of `--ip @FILE`: every field that is an address. So it can be a hosts file, a table of
/// `ADDRESS:PORT`, or the CSV of a speed test.
struct AddressList {
  static let addressLimit = 4096

  private(set) var addresses: [IPAddress] = []
  /// Those that stand behind an address. They are not used.
  private(set) var ports: Set<Int> = []
  private(set) var warnings: [String] = []

  /// It stops reading once there are too many addresses.
  init(_ text: Bytes, at path: Bytes) throws(Failure) {
    var known: Set<IPAddress> = []
    var skipped = SkippedLines(of: path)
    var mayBeHeading = true
    for line in TextLines(text) {
      let fields = Self.fields(of: line.text)
      guard !fields.isEmpty else { continue }
      var hasAddress = false
      var hasMistake = false
      for field in fields {
        guard let address = try address(in: field, at: "\(path):\(line.number)") else {
          hasMistake = hasMistake || field.resemblesAddress
          continue
        }
        hasAddress = true
        if known.insert(address).inserted { addresses.append(address) }
      }
      if hasMistake || !(hasAddress || mayBeHeading) {
        skipped.add(
          line, part: hasAddress ? "a field" : "the line", because: "it is not an IP address")
      }
      mayBeHeading = false
      if addresses.count > Self.addressLimit { break }
    }
    warnings = skipped.warnings
    // Without any address the request would go wherever DNS says.
    guard !addresses.isEmpty else {
      throw Failure(
        .usage, "'\(path)' holds no IP address" + (warnings.first.map { " (\($0))" } ?? ""))
    }
  }

  /// A `#` starts a comment. A spreadsheet may have put quotes around a field.
  private static func fields(of line: Bytes) -> [Bytes] {
    let separators: [Bytes] = [",", ";", "\""]
    return separators.reduce(line.upTo("#")) { $0.replacing($1, with: " ") }.wordsBetweenAnySpaces
  }

  private mutating func address(in field: Bytes, at place: @autoclosure () -> String)
    throws(Failure)
    -> IPAddress?
  {
    if let subnet = Subnet(field) {
      guard subnet.prefixLength == 8 * subnet.address.octets.count else {
        throw Failure(.usage, "\(place()): \(field) is a network; list its addresses")
      }
      return subnet.address
    }
    guard let (host, port) = field.cut(atLast: ":"), let address = IPAddress(host),
      address.family == .v4 || host.hasPrefix("["), let number = port.wholeNumber, number <= 65535
    else { return nil }
    ports.insert(number)
    return address
  }
}

extension Bytes {
  /// Whether it begins as an address does, and so is more likely a mistyped one than a word or a figure.
  fileprivate var resemblesAddress: Bool {
    let numbers = fields(".").prefix { $0.wholeNumber != nil }
    return numbers.count >= 3 || includes("::") || fields(":").count > 4
  }
}
