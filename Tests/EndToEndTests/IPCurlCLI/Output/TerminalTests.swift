import Foundation
import Lab
import Testing

/// Terminals, pipes and signals.
@Suite(.sideBySide) struct TerminalTests {
  let client: Client
  let server: WebServer

  init() throws {
    client = try Client()
    server = try WebServer { request in
      switch request.path {
      case "/binary": Reply(body: Data([65, 0, 66]))
      case "/half":
        .script { write in
          _ = write(Data("HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\nhalf"))
          Thread.sleep(forTimeInterval: 20)
        }
      case "/endless":
        .script { write in
          _ = write(Data("HTTP/1.1 200 OK\r\n\r\n"))
          while write(Data(count: 65536)) {}
        }
      default: .text("ok")
      }
    }
  }

  /// Runs a line of shell, in which `$IPCURL` is the binary and `$URL` the server.
  private func shell(_ line: String, through runner: [String] = ["bash", "-c"]) throws -> Outcome {
    var shell = client
    shell.program = [try Command.locate(runner[0])] + runner.dropFirst()
    shell.environment["IPCURL"] = client.program[0]
    shell.environment["URL"] = server.url("")
    return try shell.run(line)
  }

  private func terminal(columns: Int = 80, _ line: String) throws -> Outcome {
    try shell("stty cols \(columns); \(line)", through: ["script", "/dev/null", "-qec"])
  }

  @Test(arguments: [20, 45, 80], ["", "-#", "-Z", "-d a=1"])
  func meterFitsTheTerminal(columns: Int, option: String) throws {
    let outcome = try terminal(columns: columns, "$IPCURL \(option) -o page $URL")
    let lines = outcome.out.split(whereSeparator: \.isNewline)
    #expect(lines.last?.contains("100") == true, "\(outcome)")
    #expect(lines.allSatisfy { $0.count < columns }, "\(outcome)")
  }

  @Test func bodyOnTheTerminalHasNoMeter() throws {
    #expect(try terminal("$IPCURL $URL").out == "ok")
  }

  @Test func binaryBodyReachesATerminalOnlyOnRequest() throws {
    let refused = try terminal("$IPCURL $URL/binary")
    #expect(refused.code == 23 && !refused.output.contains(0), "\(refused)")
    #expect(try terminal("$IPCURL -o - $URL/binary").output == Data([65, 0, 66]))
  }

  @Test(arguments: [(#"secret\r"#, 0), (#"sec\003"#, 130)])
  func passwordPromptHidesItsAnswerAndHeedsControlC(keys: String, code: Int) throws {
    let outcome = try shell(
      """
      { until grep -qs password screen; do sleep 0.05; done; printf '\(keys)'; } |
        script -qefc 'exec $IPCURL -u ada $URL' screen
      """)
    #expect(outcome.code == code && !outcome.out.contains("sec"), "\(outcome)")
    #expect(
      server.requests.map { $0["Authorization"] } == (code == 0 ? ["Basic YWRhOnNlY3JldA=="] : []))
  }

  @Test func controlCRemovesThePartialFileAndEndsByTheSignal() throws {
    let process = try client.command("-sS", "--remove-on-error", "-o", "page", server.url("/half"))
      .start()
    #expect(eventually { client.home.files().contains("page") })
    process.signal(SIGINT)
    let outcome = try process.wait()
    #expect(outcome.code == -Int(SIGINT) && outcome.err == "", "\(outcome)")
    #expect(!client.home.files().contains("page"))
  }

  @Test func closedPipeEndsTheRun() throws {
    let outcome = try shell("$IPCURL -s $URL/endless $URL/next | head -c1; exit ${PIPESTATUS[0]}")
    #expect(outcome.code == 23 && server.requests.count == 1, "\(outcome)")
  }

  @Test func uploadFromDotGoesOnAfterAPause() throws {
    let outcome = try shell("{ printf a; sleep 0.3; printf b; } | $IPCURL -sS -T . $URL/up")
    #expect(outcome.out == "ok" && server.requests.map(\.body.text) == ["ab"], "\(outcome)")
  }
}
