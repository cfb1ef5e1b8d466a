import Base
import Curl

@testable import IPCurlCLI

extension FuzzTarget {
  static let arguments = FuzzTarget(
    "arguments",
    [
      (
        flagSeeds + [
          "-fsSLo\0out\0-XPOST\0--no-silent\0a.example\0-:\0--\0-b",
          "--resolve\0a:443:[::1],192.0.2.1\0--connect-to\0a:1:[::1]:2\0--ip\0::1",
          "--budget\0ttfb=300ms\0--expect-status\0200,3xx\0--expect-address\0192.0.2.0/24",
          "--rate\010/2m\0--limit-rate\01.5K\0--local-port\01-9\0-m\00.5\0--proto\0-all,+http",
          "--variable\0a=b\0--expand-data\0{{a}}\0-H\0@headersFILE:A: b\r\n",
          "--expect-json\0.a[0].\"b\"[\"c\"]!=1\0--expect-match\0^(a|[[:digit:]]){1,3}\\.*$",
          "--ip\0@listFILE:192.0.2.1 # a\n::1\n", "--client-subnet\0a=192.0.2.0/24",
          "-K\0configFILE:url = a.example\n",
        ],
        { text in
          var parser = ArgumentParser()
          try parser.read(["-q"] + text.fields("\0"), environment: environment)
        }
      ),
      (
        ["# note\nsilent\n--header \"A: \\\"b\\\"\\t\"\nmax-time: 3 4\n-o out\n--url=a\nnext\n"],
        { text in
          var parser = ArgumentParser()
          try parser.read(config: try accepted(TextFile.decode(text)), named: "config")
        }
      ),
    ])

  static let templates = FuzzTarget(
    "templates",
    [
      (["http://{a,b\\,}.example/[001-100:7]/[a-z:2]\\[#2", "http://[::1%25lo]/[]#1"], readGlob),
      (
        ["%{http_code}\\n%%%header{a}%output{>>f}%{json}%"],
        { require(!WriteOut($0).pieces.isEmpty, "any template is read") }
      ),
      (
        [
          "a=@\"f\\\"\";type=text/plain;charset=x;filename=g,h;encoder=base64FILE:x",
          "a=(;type=multipart/mixed\0b=<f;headers=@h\0=text;headers=\"A: b\";odd\0=)FILE:A: b\n c",
        ],
        { _ = try FormBuilder.parts(of: $0.fields("\0").map { ($0, false) }, warn: { _ in }) }
      ),
      (
        [
          "a[1-3]=hello\0{{a:trim:json:url:b64:64dec}}\\{{a}}",
          "%HOME\0%b=c\0d@f\0{{HOME}}{{d}}FILE:text",
        ], readVariables
      ),
    ])
}

private let environment = Environment(["HOME": "/home/user"])

/// Each flag by itself, with a value that it takes.
private var flagSeeds: [Bytes] {
  OptionTable.all.compactMap { option in
    let values: [Bytes] = option.placeholder == nil ? [""] : ["\01", "\0a=b"]
    guard !["config", "baseline"].contains(option.name) else { return nil }
    return values.map { "--\(option.name)\($0)" }.first { seed in
      var parser = ArgumentParser()
      return (try? parser.read(["-q"] + seed.fields("\0"), environment: environment)) != nil
    }
  }
}

@Sendable private func readGlob(_ text: Bytes) throws {
  let glob = try Glob(text)
  require(glob.count > 0, "a glob has a match")
  for position in [0, glob.count / 2, glob.count - 1] {
    require(glob[position].captures.count == glob[0].captures.count, "every match has each part")
    _ = try? glob[position].naming(text)
  }
}

/// Definitions, and last the text to expand.
@Sendable private func readVariables(_ text: Bytes) throws {
  var variables = Variables()
  variables.environment = environment
  let words = text.fields("\0")
  for definition in words.dropLast() { try variables.define(definition) }
  require(!(try variables.expand(words[words.count - 1])).array.contains(0), "no NUL comes out")
}
