import Base

@testable import Diagnostics
@testable import IPCurlCLI

extension FuzzTarget {
  /// Where a reader takes two inputs, a NUL divides them.
  static let checks = FuzzTarget(
    "checks",
    [
      (
        [
          #"$.a[0]["b c"] != [1]"# + "\0" + #"{"a":[{"b c":[1.0],"d":"\ud83d"}]}"#,
          ".n<=2\0{\"n\":1e2}",
        ],
        { input in
          let (expectation, body) = try accepted(input.cut(at: "\0"))
          let actual = try JSONExpectation(expectation).judge(body).actual
          require(actual.printable == actual, "a JSON value cannot steer a terminal")
        }
      ),
      (
        [
          "text/html\0<meta charset=gb2312>" + Bytes([0xB4, 0xED]),
          "a; charset=utf-8\0{\"key\": \"é\"}\r\n",
        ],
        { input in
          let (type, body) = try accepted(input.cut(at: "\0"))
          let readings = BodyText(body, contentType: type).readings
          require(!readings.isEmpty, "a body has a reading")
          let excerpt = BodyExcerpt.of(start: body, contentType: type) ?? ""
          require(excerpt.printable == excerpt, "an excerpt cannot steer a terminal")
          _ = BodyExcerpt.of(body, around: body.count / 2)
        }
      ),
      (
        [
          "\\\(String(repeating: "a", count: 64)) *d/f\nSHA256 (g) = \(String(repeating: "b", count: 64))\n"
        ],
        {
          require(
            try DigestList($0, at: "sums").digest(forFirstOf: ["f"]).count == 64, "it is a digest")
        }
      ),
      (
        ["address,ms\n192.0.2.1:443,1.5 # a\n\"[::1]:80\";2001:db8::1/128\n"],
        { require(!(try AddressList($0, at: "edges").addresses.isEmpty), "a list has an address") }
      ),
    ])
}
