import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct BodyTests {
  static let binary = Data.binary(count: 150_000)

  let client: Client
  let server: WebServer

  init() throws {
    client = try Client()
    server = try WebServer(tls: .valid) { request in
      Int(request.path.dropFirst()).map { .redirect($0, to: "/end") } ?? .text("ok")
    }
    try client.home.write("binary", Self.binary)
    try client.home.write("lines", "a b\r\nc&d\n")
  }

  private func sent(_ arguments: any Arguments..., input: Command.Input = .file("/dev/null")) throws
    -> Request
  {
    let outcome = try client.fetch(arguments.flatMap(\.rawArguments), input: input)
    return try #require(outcome.code == 0 ? server.requests.last : nil, "\(outcome)")
  }

  @Test(arguments: [
    (["-d", "a=1", "-d", "b=2"], "a=1&b=2"),
    (["-d", ""], ""),
    (["-d", "@lines"], "a bc&d"),
    (["--data-ascii", "@lines"], "a bc&d"),
    (["--data-binary", "@lines"], "a b\r\nc&d\n"),
    (["--data-raw", "@lines"], "@lines"),
    (["--data-urlencode", "q=a b&ü"], "q=a+b%26%C3%BC"),
    (["--data-urlencode", "=a=b"], "a%3Db"),
    (["--data-urlencode", "q@lines"], "q=a+b%0D%0Ac%26d%0A"),
  ])
  func dataIsPostedAsAForm(options: [String], body: String) throws {
    let request = try sent(options, server.url())
    #expect(request.method == "POST" && request.body == Data(body))
    #expect(request["Content-Type"] == "application/x-www-form-urlencoded")
  }

  @Test func bytesThatAreNotUTF8ArriveIntact() throws {
    let gbk = Data([0xd6, 0xd0, 0xce, 0xc4])
    let request = try sent("-d", Data("q=") + gbk, "-H", Data("X-Name: ") + gbk, server.url())
    #expect(request.body == Data("q=") + gbk)
    #expect(request.head.range(of: Data("X-Name: ") + gbk) != nil)
  }

  @Test func jsonSetsBothHeadersAndJoinsItsParts() throws {
    let request = try sent(
      "--json", #"{"a":"#, "--json", "@-", server.url(), input: .pipe(Data("1}\n")))
    #expect(request.body.text == "{\"a\":1}\n")
    #expect(
      request["Content-Type"] == "application/json" && request["Accept"] == "application/json")
  }

  @Test func getMovesDataIntoTheQuery() throws {
    let request = try sent("-G", "-d", "a=1", "--data-urlencode", "b=x&y", server.url("/find?z=0"))
    #expect(request.method == "GET" && request.bodySize == 0)
    #expect(request.target == "/find?z=0&a=1&b=x%26y")
  }

  @Test func formHasFieldsAndFiles() throws {
    let request = try sent(
      "-F", "name=ada", "-F", "text=<lines", "-F", "file=@binary;type=image/png;filename=a.png",
      server.url())
    #expect(request["Content-Type"]?.hasPrefix("multipart/form-data; boundary=") == true)
    let parts = [
      Data("name=\"name\"\r\n\r\nada\r\n"), Data("name=\"text\"\r\n\r\na b\r\nc&d\n\r\n"),
      Data("filename=\"a.png\"\r\nContent-Type: image/png\r\n\r\n") + Self.binary,
    ]
    for part in parts { #expect(request.body.range(of: part) != nil, "\(part.prefix(30).text)") }
  }

  @Test func uploadAppendsTheFileName() throws {
    let request = try sent("-T", "binary", server.url("/files/"))
    #expect(request.method == "PUT" && request.target == "/files/binary")
    #expect(request["Content-Length"] == "\(Self.binary.count)" && request.body == Self.binary)
  }

  @Test(
    arguments: [307, 308],
    [
      ["--data-binary", "@binary"], ["--data-binary", "@-"], ["--json", "@binary"],
      ["-T", "binary"], ["-F", "file=@binary"], ["-F", "file=@-"],
    ])
  func bodyIsWholeAfterARedirect(status: Int, options: [String]) throws {
    let request = try sent("-L", options, server.url("/\(status)"), input: .pipe(Self.binary))
    #expect(request.path == "/end" && request.body.range(of: Self.binary) != nil)
    #expect(server.requests.map(\.bodySize) == [request.bodySize, request.bodySize])
  }

  @Test func uploadFromAFileOnStandardInputRewinds() throws {
    let request = try sent("-L", "-T", "-", server.url("/307"), input: .file(client.home["binary"]))
    #expect(request.path == "/end" && request.body == Self.binary)
  }

  @Test func uploadFromAPipeCannotRewind() throws {
    let outcome = try client.fetch("-L", "-T", "-", server.url("/307"), input: .pipe(Self.binary))
    #expect(outcome.code == 65, "\(outcome)")
    #expect(server.requests.map(\.path) == ["/307"])
  }

  @Test func uploadStartsBeforeItsInputEnds() throws {
    // The writer ends only once the server has seen the first part.
    let script = #"{ echo first; until [ -e seen ]; do sleep 0.02; done; } | "$@""#
    var client = client
    client.program = ["sh", "-c", script, "sh"] + client.program
    let process = try client.command("-sk", "-T", "-", server.url()).start()
    #expect(eventually { server.connections.contains { $0.received.text.contains("first") } })
    try client.home.write("seen", "")
    #expect(try process.wait().out == "ok")
  }

  @Test func downloadIsWrittenBeforeItEnds() throws {
    let (home, half) = (client.home, Data.binary(count: 1 << 20))
    let server = try WebServer { _ in
      .script { write in
        _ = write(Data("HTTP/1.1 200 OK\r\nContent-Length: \(2 * half.count)\r\n\r\n") + half)
        if eventually({ (try? home.read("saved"))?.isEmpty == false }) { _ = write(half) }
      }
    }
    #expect(try client.fetch("-o", "saved", server.url()).code == 0)
    #expect(try home.read("saved") == half + half)
  }
}
