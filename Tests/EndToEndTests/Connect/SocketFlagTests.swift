import Foundation
import Lab
import Testing

/// Flags that change the socket, or need a later libcurl.
@Suite(.sideBySide) struct SocketFlagTests {
  let client: Client

  init() throws { client = try Client() }

  /// What `ss` says of the client's socket while the server holds its request.
  private func socket(under flags: [String], address: String = "127.0.0.1") throws -> (
    state: String, outcome: Outcome
  ) {
    let state = Locked("")
    let port = try Lab.freePort()
    let server = try WebServer(address: address, port: port) { _ in
      state.value = (try? Command("ss", "-tMHn", "--tos", "dport = :\(port)").run().out) ?? ""
      return .text("ok")
    }
    let outcome = try client.fetch(flags, "--ip", address, server.url())
    #expect(outcome.out == "ok", "\(outcome)")
    return (state.value, outcome)
  }

  @Test func typeOfServiceAndPriorityAreSet() throws {
    #expect(try socket(under: ["--ip-tos", "AF21"]).state.contains("tos:0x48"))
    #expect(try socket(under: ["--vlan-priority", "5"]).state.contains("class_id:0x5"))
    #expect(try client.fetch("--ip-tos", 256, "x").code == 2)
  }

  @Test(.ipv6) func trafficClassIsSet() throws {
    #expect(try socket(under: ["--ip-tos", "32"], address: "::1").state.contains("tclass:0x20"))
  }

  /// The system calls of one request, for options that `ss` does not show.
  private func calls(under flags: String...) throws -> String {
    let outcome = try client.plain.running(in: #"exec strace -e trace=socket,setsockopt "$@""#)
      .fetch(flags, WebServer().url())
    #expect(outcome.out == "ok", "\(outcome)")
    return outcome.err
  }

  @Test func keepaliveCountIsSet() throws {
    let last = try calls(under: "--keepalive-cnt", "3").matches(of: #/TCP_KEEPCNT, \[(\d+)\]/#).last
    #expect(last?.1 == "3")
  }

  @Test func multipathIsOfferedOrWarnedOf() throws {
    let text = try calls(under: "--mptcp")
    #expect(
      text.ranges(of: "IPPROTO_MPTCP").count == (text.contains("--mptcp is not used") ? 1 : 2))
  }

  @Test func proxyLineNamesTheClientWhereLibcurlCan() throws {
    let server = try Eavesdropper()
    let outcome = try client.fetch(
      "--haproxy-clientip", "192.0.2.7", "http://127.0.0.1:\(server.port)/")
    if LoadedLibcurl.isAtLeast(8, 2) {
      #expect(server.openings.first?.text.hasPrefix("PROXY TCP4 192.0.2.7 ") == true)
    } else {
      #expect(outcome.code == 2 && outcome.mentions("--haproxy-clientip"), "\(outcome)")
    }
  }

  @Test func proxyIsOfferedHTTP2WhereLibcurlCan() throws {
    let proxy = try Eavesdropper()
    let outcome = try client.fetch(
      "--proxy-http2", "-x", "https://127.0.0.1:\(proxy.port)", "http://a.example/")
    if LoadedLibcurl.isAtLeast(8, 1) {
      #expect(proxy.openings.first?.range(of: Data("\u{2}h2\u{8}http/1.1")) != nil)
    } else {
      #expect(outcome.code == 2 && outcome.mentions("--proxy-http2"), "\(outcome)")
    }
  }

  @Test func componentsAreTracedWhereLibcurlCan() throws {
    let outcome = try client.fetch("-v", "--trace-config", "tcp", WebServer().url())
    #expect(outcome.code == 0)
    #expect(outcome.mentions("[TCP]") == LoadedLibcurl.isAtLeast(8, 3))
    #expect(outcome.mentions("cannot trace 'tcp'") != LoadedLibcurl.isAtLeast(8, 3))
  }

  @Test(.enabled(if: !LoadedLibcurl.has("ECH"))) func echIsRefusedWhereLibcurlLacksIt() throws {
    let outcome = try client.fetch("--ech", "hard", WebServer(tls: .valid).url())
    #expect(outcome.code == 2 && outcome.mentions("--ech"), "\(outcome)")
  }
}
