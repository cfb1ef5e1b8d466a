import Base
import Testing

@testable import IPCurlCLI

struct ConfigFileTests {
  @Test(arguments: [
    ("silent", "--silent", nil), ("  url = a ", "--url", "a"), ("url:a", "--url", "a"),
    ("--url=a=b", "--url", "a=b"), ("-o\tout # note", "-o", "out"), ("-s # note", "-s", nil),
    (#"data "a \"b\"\t\\" c"#, "--data", "a \"b\"\t\\"), (#"data """#, "--data", ""),
    (#"data "open"#, "--data", "open"), ("-d =a", "-d", "=a"),
  ])
  func reads(line: Bytes, flag: Bytes, value: Bytes?) throws {
    let entry = try #require(ConfigFile.Entry(line))
    #expect(
      entry.flag == flag && entry.value == value
        && entry.warning?.hasPrefix("only the first") != true)
  }

  @Test(arguments: ["", " \t", "# url = a"]) func skips(line: Bytes) {
    #expect(ConfigFile.Entry(line) == nil)
  }

  @Test func anyValueSurvivesQuoting() {
    var generator = SeededGenerator(seed: 6)
    for _ in 0..<300 {
      let value = generator.text(of: ["n", " ", "\"", "\\", "\n", "#", "=", Bytes([0xFF])])
      let quoted = value.replacing("\\", with: #"\\"#).replacing("\"", with: #"\""#)
        .replacing("\n", with: #"\n"#)
      #expect(ConfigFile.Entry("data = \"\(quoted)\"")?.value == value)
    }
  }

  @Test func faultsNameTheirLine() {
    var parser = ArgumentParser()
    let failure = #expect(throws: Failure.self) {
      try parser.read(config: "\nheader A: b\nmax-time = soon\n", named: "file")
    }
    #expect(failure?.message.hasPrefix("file:3: option --max-time") == true)
    #expect(parser.warnings.map { $0.text.prefix(7) } == ["file:2:"])
  }
}
