import Foundation
import Lab
import Testing

/// Real programs fetch through `--exec`, on a network whose DNS lies.
@Suite(.sideBySide, .isolated) struct RealProgramTests {
  let nginx: Nginx
  let liar: Zone
  var client: Client

  init() throws {
    nginx = try Network.shared().nginx
    let files = try SystemFiles(Zone(["*": [Hijacker.address]]))
    liar = files.zone
    client = files.applied(to: try Client(MockResolver()))
  }

  func exec(_ command: any Arguments...) throws -> Outcome {
    let outcome = try client.run("--exec", command.flatMap(\.rawArguments))
    #expect(outcome.code == 0 && !outcome.mentions("ipcurl: "), "\(outcome)")
    #expect(!liar.queries.contains { $0.name.hasSuffix("lab.example") }, "\(liar.queries)")
    return outcome
  }

  @Test func withoutIpcurlTheLiarIsAsked() throws {
    var direct = client
    direct.program[direct.program.count - 1] = "wget"
    #expect(try direct.run("-qO-", nginx.url(secure: false)).out == Hijacker.page)
    #expect(liar.wasAsked(about: Nginx.www))
  }

  @Test(arguments: [true, false]) func git(isSecure: Bool) throws {
    let url = nginx.url(try nginx.publishGitRepository(readme: "read me"), secure: isSecure)
    _ = try exec(
      "git", "-c", "http.sslCAInfo=\(Certificate.authority.file)", "clone", "-q", url, "copy")
    #expect(try client.home.read("copy/README").text == "read me")
  }

  @Test func pip() throws {
    _ = try exec(
      "/usr/bin/python3", "-m", "pip", "install", "--no-index", "--cert",
      Certificate.authority.file,
      "--find-links", nginx.url(nginx.publishPythonIndex()), "--target", "site", "sample")
    #expect(client.home.files().contains("site/sample.py"))
  }

  @Test(arguments: [true, false]) mutating func apt(isSecure: Bool) throws {
    let packages = ["one", "two", "three"]
    let sources = try zip([Nginx.www, Nginx.cdn], [packages, ["four"]]).map { host, packages in
      let path = try nginx.publishDebianRepository(packages: packages)
      return "deb [trusted=yes] \(nginx.url(path, host: host, secure: isSecure)) ./\n"
    }
    try client.home.write("apt/etc/apt/sources.list", sources.joined())
    try client.home.write("apt/var/lib/apt/lists/partial/.keep", "")
    client.environment["APT_CONFIG"] = try client.home.write(
      "apt.conf",
      """
      Dir "\(client.home["apt"])"; Dir::Cache ""; Dir::State::status "/dev/null";
      APT::Sandbox::User "root"; Acquire::https::CaInfo "\(Certificate.authority.file)";
      """)
    _ = try exec("sh", "-c", "apt-get update && apt-get download one two three four")
    #expect(client.home.files().count { $0.hasSuffix("_all.deb") } == 4)
  }

  /// It sends the proxy the whole HTTPS URL, and no CONNECT.
  @Test(arguments: [true, false]) func busyboxWget(isSecure: Bool) throws {
    let outcome = try client.run(
      "--cacert", Certificate.authority.file, "--exec", "busybox", "wget", "-qO-",
      nginx.url(secure: isSecure))
    #expect(outcome.out == "hello from \(Nginx.www)\n", "\(outcome)")
  }

  @Test(arguments: [true, false]) func wgetAndCurlFollowARedirectToAnotherHost(isSecure: Bool)
    throws
  {
    let target = nginx.url(host: Nginx.cdn, secure: isSecure)
    let url = nginx.url("/redirect/302?to=\(target)", secure: isSecure)
    let authority = Certificate.authority.file
    #expect(
      try exec("wget", "-qO-", "--ca-certificate", authority, url).out
        == "hello from \(Nginx.cdn)\n")
    #expect(try exec("curl", "-sSL", "--cacert", authority, url).out == "hello from \(Nginx.cdn)\n")
  }
}
