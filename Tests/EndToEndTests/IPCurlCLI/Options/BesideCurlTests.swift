import Foundation
import Lab
import Testing

/// Runs one command line with ipcurl and with the system's curl.
@Suite(.sideBySide) struct BesideCurlTests {
  let server: WebServer

  init() throws {
    server = try WebServer(tls: .valid) { _ in .text("ok", headers: ["X-Lab: \"a\""]) }
  }

  private func outputs(_ options: [String]) throws -> [String] {
    try [Client(), Client(program: "curl")].map { client in
      let outcome = try client.fetch(
        "-A", "agent", "--resolve", "\(server.host):\(server.port):127.0.0.1", options,
        server.url("/a?b=c"))
      #expect(outcome.code == 0, "\(outcome)")
      return outcome.out
    }
  }

  @Test(arguments: [
    "%{header_json}", "%header{x-lab} %{num_headers}", "%{num_certs} %{certs}",
    "%{method} %{url_effective} %{size_request} %{size_header} %{http_version} %{num_connects}",
  ])
  func writeOutIsTheSame(format: String) throws {
    let texts = try outputs(["-w", format])
    #expect(texts[0] == texts[1])
  }

  @Test func writeOutJSONHasAllOfCurlsFields() throws {
    let fields = try outputs(["-o", "page", "-w", "%{json}"]).map {
      Set((try JSONSerialization.jsonObject(with: Data($0)) as? [String: Any] ?? [:]).keys)
    }
    #expect(fields[1].count > 30 && fields[1].subtracting(fields[0]) == [])
  }

  @Test(arguments: ["--trace", "--trace-ascii"])
  func traceDumpsTheRequestAlike(flag: String) throws {
    let dumps = try outputs([flag, "-", "-o", "page"]).map {
      $0.firstMatch(of: #/=> Send header.*\n(?:[0-9a-f]{4}: .*\n)+/#).map { String($0.0) }
    }
    #expect(dumps[0] != nil && dumps[0] == dumps[1])
  }

  @Test(
    .enabled(if: LoadedLibcurl.isThatOfSystemCurl, "versions of libcurl sign different headers"))
  func sigV4SignsAlike() throws {
    _ = try outputs([
      "--aws-sigv4", "aws:amz:eu-west-1:s3", "-u", "key:secret", "-d", "a=1", "-H",
      "X-Amz-Date: 20200101T000000Z",
    ])
    let signatures = server.requests.compactMap { $0["Authorization"] }
    #expect(signatures.count == 2 && signatures.first == signatures.last)
  }
}
