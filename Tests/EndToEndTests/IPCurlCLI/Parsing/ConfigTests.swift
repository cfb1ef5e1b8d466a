import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct ConfigTests {
  enum Saving: CaseIterable {
    case plain, markedUTF8, littleEndian, bigEndian

    func encode(_ lines: String...) -> Data {
      let text = "\u{FEFF}" + lines.joined(separator: "\r\n\r\n") + "\r\n"
      return switch self {
      case .plain: Data(lines.joined(separator: "\n"))
      case .markedUTF8: Data(text)
      case .littleEndian: Data(text.utf16.flatMap { [UInt8($0 & 255), UInt8($0 >> 8)] })
      case .bigEndian: Data(text.utf16.flatMap { [UInt8($0 >> 8), UInt8($0 & 255)] })
      }
    }
  }

  let client: Client
  let server: WebServer

  init() throws { (client, server) = (try Client(), try WebServer()) }

  @Test(arguments: Saving.allCases)
  func filesReadAlikeHoweverTheyWereSaved(saving: Saving) throws {
    try client.home.write("config", saving.encode("user-agent = \"é 1\"", "-H @headers", "netrc"))
    try client.home.write("headers", saving.encode("X-One: 1", "X-Two: 2"))
    try client.home.write(
      ".netrc", saving.encode("machine \(server.host)", "login ada", "password secret"))
    let outcome = try client.fetch("-K", "config", server.url())
    let request = try #require(server.requests.first, "\(outcome)")
    #expect(
      ["User-Agent", "X-One", "X-Two", "Authorization"].map { request[$0] } == [
        "é 1", "1", "2", "Basic YWRhOnNlY3JldA==",
      ])
  }

  @Test func laterLayersOutrankEarlierOnes() throws {
    func agent(_ options: String...) throws -> String? {
      _ = try client.fetch(options, server.url())
      return server.requests.last?["User-Agent"]
    }
    try client.home.write(".curlrc", "-A curlrc\n")
    #expect(try agent() == "curlrc")
    try client.home.write(".config/ipcurl/config", "user-agent: config\n")
    #expect(try agent() == "config")
    #expect(try agent("-A", "typed") == "typed")
    #expect(try !["curlrc", "config"].contains(agent("-q")))
  }

  @Test func unknownLineWarnsInCurlsFileAndStopsInOurs() throws {
    try client.home.write(".curlrc", "ftp-pasv\n")
    let warned = try client.fetch(server.url())
    #expect(warned.code == 0 && warned.mentions(".curlrc:1"), "\(warned)")
    try client.home.write(".config/ipcurl/config", "\nresolvr = system\n")
    let stopped = try client.fetch(server.url())
    #expect(stopped.code == 2 && stopped.mentions("config:2"), "\(stopped)")
  }

  @Test func variablesFillInLaterFlags() throws {
    var client = client
    client.environment["WORDS"] = " a b "
    try client.home.write("quote", "\"\n")
    _ = try client.fetch(
      "--variable", "%WORDS", "--variable", "%UNSET=default", "--variable", "q@quote",
      "--expand-url", server.url("/{{WORDS:trim:url}}"),
      "--expand-data", #"{{UNSET}} {{q:json}} {{WORDS:b64}} \{{q}} {{none}}."#)
    #expect(server.requests.map(\.target) == ["/a%20b"])
    #expect(server.requests.first?.body.text == #"default \"\n IGEgYiA= {{q}} ."#)
  }
}
