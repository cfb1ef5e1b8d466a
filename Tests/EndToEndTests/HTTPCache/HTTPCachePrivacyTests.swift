import Foundation
import Lab
import Testing

@Suite(.sideBySide) struct HTTPCachePrivacyTests {
  let client: Client
  let server: WebServer

  init() throws {
    client = try Client()
    server = try .tagged(freshForAnHour)
  }

  @Test func eachIdentityAndEachTrustHasItsOwnReply() throws {
    try client.home.write("netrc", "default login carol password hunter2\n")
    try client.home.write("jar", "\(server.host)\tFALSE\t/\tFALSE\t0\tid\thunter2\n")
    let bundle = try client.home.write(
      "bundle", Certificate.authority.pem + Certificate.otherAuthority.pem)
    let requests: [[String]] = [
      [], ["-u", "alice:hunter2"], ["-u", "alice:hunter3"], ["--oauth2-bearer", "hunter2"],
      ["--netrc-file", "netrc"], ["-u", "alice:hunter2", "--aws-sigv4", "aws:amz:here:s3"],
      ["-H", "Authorization: hunter2"], ["-H", "Cookie: a=hunter2"], ["-b", "a=hunter2"],
      ["-b", "jar"], ["-H", "X-Api-Key: hunter2"], ["-H", "X-Api-Key: hunter3"],
      ["-H", "Host: other.lab.example"], ClientCertificateTests.pem, ["-k"], ["--cacert", bundle],
      ["--trust", Certificate.selfSigned.file], ["--pin-cert", Certificate.authority.file],
      ["--pinnedpubkey", Certificate.valid.file], ["--ats"], ["--no-sni"],
      ["--verify-name", "other.lab.example"],
    ]
    let url = server.url("/?key=hunter2")
    let withLogin = url.replacing("://", with: "://bob:hunter2@")
    for use in ["miss", "hit"] {
      for request in requests.map({ $0 + [url] }) + [[withLogin]] {
        #expect(try client.cacheUse(request) == use, "\(request)")
      }
    }
    for file in client.storedReplies {
      #expect(try !(file + client.home.read(file).text).contains("hunter"))
    }
  }

  @Test func filesCountByTheirContents() throws {
    for (flag, text) in [
      ("--netrc-file", "default login a password "),
      ("-b", "#HttpOnly_.lab.example\tTRUE\t/\tFALSE\t0\tid\t"),
    ] {
      for (secret, use) in [("1", "miss"), ("2", "miss"), ("1", "hit")] {
        try client.home.write("file", text + secret + "\n")
        #expect(try client.cacheUse(flag, "file", server.url()) == use, "\(flag)")
      }
    }
    for (authority, code) in [(Certificate.authority, 0), (.otherAuthority, 60)] {
      try client.home.write("file", authority.pem)
      #expect(try client.cached("--cacert", "file", server.url()).code == code)
    }
  }

  @Test func loginThatARedirectCarriesCounts() throws {
    let first = try WebServer { [url = server.url()] _ in .redirect(to: url) }
    for (login, use) in [("a:1@", "miss"), ("b:2@", "miss"), ("", "miss"), ("a:1@", "hit")] {
      let url = first.url().replacing("://", with: "://" + login)
      #expect(try client.cacheUse("--location-trusted", url) == use)
    }
  }

  @Test func storedReplyGetsRoundNoRuleAndNoSocket() throws {
    let plain = try WebServer { _ in .text("body", headers: [freshForAnHour]) }
    #expect(try client.cacheUse(plain.url()) == "miss")
    #expect(try client.cached("--proto", "=https", plain.url()).code == 1)
    #expect(try client.cached("--unix-socket", client.home["absent"], plain.url()).code == 7)
  }

  @Test func cookiesAreNotStoredAndNoLoginIsSkipped() throws {
    let server = try WebServer.tagged(freshForAnHour, "Set-Cookie: id=hunter2")
    #expect(try client.cached("-i", server.url()).out.contains("hunter2"))
    let hit = try client.cached("-i", server.url()).out
    #expect(hit.hasSuffix("|hit") && !hit.contains("Set-Cookie"))
    for jar in ["first", "second"] {
      #expect(try client.cacheUse("-c", jar, server.url()) == "miss")
      #expect(try client.home.read(jar).text.contains("hunter2"))
    }
    #expect(
      try client.storedReplies.map { try client.home.read($0).text.contains("hunter") } == [false])
  }

  @Test(arguments: ["X-Auth-Token: hunter2", "Location: https://a:hunter2@lab.example/"])
  func replyWithASecretHeaderIsNotStored(header: String) throws {
    #expect(try client.cacheUse(WebServer.tagged(freshForAnHour, header).url()) == "miss")
    #expect(client.storedReplies.isEmpty)
  }

  @Test(.enabled(if: Lab.isIsolated)) func plainReplyFromAFallbackIsNotStored() throws {
    let plain = try WebServer { _ in .text("body", headers: [freshForAnHour]) }
    try Lab.systemDNS()[plain.host] = ["127.0.0.1"]
    let client = try Client(MockResolver(zone: Zone([:])))
    #expect(try client.cached("-w", " %{dns_source}", plain.url()).out == "body fallback")
    #expect(client.storedReplies.isEmpty)
  }

  @Test func filesArePrivateAndAnOpenDirectoryIsNotTrusted() throws {
    _ = try client.cached(server.url())
    let modes = (["store"] + client.storedReplies).map { name in
      var status = stat()
      stat(client.home[name], &status)
      return status.st_mode & 0o777
    }
    #expect(modes == [0o700, 0o600])
    chmod(client.home["store"], 0o777)
    let outcome = try client.cached(server.url())
    #expect(outcome.out == "body|bypass" && outcome.mentions("another user can write"))
  }
}
