import Base

/// A JUnit test case.
struct TestCase {
  let name: String
  var time: Seconds?
  var failure: String?
  var output: String?
}

/// A JUnit test suite: all that was judged about one URL or name.
struct TestSuite {
  let name: String
  let cases: [TestCase]

  static func document(_ suites: [TestSuite]) -> String {
    """
    <?xml version="1.0" encoding="UTF-8"?>
    <testsuites name="ipcurl" \(totals(of: suites.flatMap(\.cases)))>
    \(suites.map(\.xml).joined())</testsuites>

    """
  }

  private static func totals(of cases: [TestCase]) -> String {
    let failures = cases.filter { $0.failure != nil }.count
    let time = cases.compactMap(\.time).reduce(0, +)
    return
      "tests=\"\(cases.count)\" failures=\"\(failures)\" errors=\"0\" time=\"\(time.fixed(3))\""
  }

  private var xml: String {
    "  <testsuite name=\"\(name.xmlEscaped)\" \(Self.totals(of: cases))>\n"
      + cases.map(xml(of:)).joined() + "  </testsuite>\n"
  }

  private func xml(of test: TestCase) -> String {
    let tag =
      "    <testcase classname=\"\(name.xmlEscaped)\" name=\"\(test.name.xmlEscaped)\""
      + " time=\"\((test.time ?? 0).fixed(3))\""
    let children = [
      test.failure.map { "<failure message=\"\($0.xmlEscaped)\">\($0.xmlEscaped)</failure>" },
      test.output.map { "<system-out>\($0.xmlEscaped)</system-out>" },
    ].compactMap { $0.map { "      \($0)\n" } }
    return children.isEmpty ? tag + "/>\n" : tag + ">\n" + children.joined() + "    </testcase>\n"
  }
}

extension String {
  /// XML 1.0 has no way to write control characters, U+FFFE or U+FFFF.
  fileprivate var xmlEscaped: String {
    printable.unicodeScalars.map { scalar in
      switch scalar {
      case "&": "&amp;"
      case "<": "&lt;"
      case ">": "&gt;"
      case "\"": "&quot;"
      case "\u{FFFE}", "\u{FFFF}": "\u{FFFD}"
      default: String(scalar)
      }
    }.joined()
  }
}
