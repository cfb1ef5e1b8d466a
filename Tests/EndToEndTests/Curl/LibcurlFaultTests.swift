import Foundation
import Lab
import Testing

/// What the loaded libcurl alone may get wrong, mostly against Apache with HTTP/2.
@Suite(.sideBySide, .enabled(if: Lab.isIsolated)) struct LibcurlFaultTests {
  @Test(
    arguments: [["-F", "file=@body"], ["--data-binary", "@body"], ["-T", "body"]],
    [1, 100_000, 10_000_000])
  func responseBeforeTheEndOfAnUploadArrives(upload: [String], size: Int) throws {
    let apache = try Apache()
    defer { apache.stop() }
    let client = try Client()
    try client.home.writeSparse("body", size: size)
    let outcome = try client.fetch(
      upload, "--out-null", "-w", "%{http_code}/%{http_version} ", apache.url("/private?[1-30]"))
    #expect(outcome.out == String(repeating: "401/2 ", count: 30), "\(outcome)")
  }

  @Test(arguments: ["--http2", "--http2-prior-knowledge"], [[], ["-Z"]])
  func plainHTTP2ServesEveryURL(version: String, flags: [String]) throws {
    let apache = try Apache()
    defer { apache.stop() }
    try apache.files.write("page", "ok")
    let outcome = try Client().fetch(
      flags, version, "--out-null", "-w", "%{http_code}/%{http_version} ",
      apache.url("/page?[1-3]", secure: false))
    #expect(outcome.out == "200/2 200/2 200/2 ", "\(outcome)")
  }

  /// A slow machine can only lower the rate.
  @Test(arguments: ["--http2", "--http1.1"]) func rateLimitHoldsForASmallFile(version: String)
    throws
  {
    let apache = try Apache()
    defer { apache.stop() }
    try apache.files.writeSparse("file", size: 400_000)
    let outcome = try Client().fetch(
      version, "--limit-rate", "800K", "--out-null", "-w", "%{size_download} %{speed_download}",
      apache.url("/file"))
    let figures = outcome.out.split(separator: " ").compactMap { Int($0) }
    #expect(figures.first == 400_000, "\(outcome)")
    #expect(try #require(figures.last) <= 800 * 1024)
  }

  @Test(arguments: ["--http2", "--http1.1"]) func rateLimitHoldsFromTheStart(version: String) throws
  {
    let apache = try Apache()
    defer { apache.stop() }
    try apache.files.writeSparse("file", size: 10_000_000)
    let outcome = try Client().fetch(
      version, "--limit-rate", "50K", "-m", 1, "--out-null", "-w", "%{size_download}",
      apache.url("/file"))
    #expect(outcome.code == 28, "\(outcome)")
    #expect(try #require(Int(outcome.out)) < 300_000)
  }

  @Test(
    .enabled(if: !LoadedLibcurl.isStatic && Client.sanitizerReports == nil, "preloads a library"),
    .enabled(if: (try? Command.locate("cc")) != nil, "needs a C compiler"))
  func libcurlOnAnotherOpenSSLIsRefused() throws {
    var client = try Client().plain
    let source = try client.home.write(
      "other.c",
      """
      #include <curl/curl.h>
      curl_version_info_data *curl_version_info(CURLversion age) {
        static curl_version_info_data info = {.version_num = 0x081700, .ssl_version = "OpenSSL/4.0.1"};
        return &info;
      }
      """)
    let library = client.home["other.so"]
    try Command("cc", "-shared", "-o", library, source).check()
    client.environment["LD_PRELOAD"] = library
    #expect(try client.expect(2, from: .valid, labCA).mentions("uses OpenSSL/4.0.1"))
  }

  @Test func timeLimitEndsTheWaitForTheRate() throws {
    let outcome = try Client().fetch("--limit-rate", 1, "-m", 0.3.description, WebServer().url())
    #expect(outcome.code == 28, "\(outcome)")
  }
}
