import Base
import Testing

@testable import IPCurlCLI

struct VariablesTests {
  private func expand(_ text: Bytes, with definitions: Bytes...) throws -> Bytes {
    var variables = Variables()
    variables.environment = Environment(["SET": "outer"])
    for definition in definitions { try variables.define(definition) }
    return try variables.expand(text)
  }

  @Test(arguments: [
    ("a= x y ", "{{a:trim:url}}", "x%20y"), ("a=\"\n", "{{a:json}}", #"\"\n"#),
    ("a=hi", "{{a:b64}}", "aGk="), ("a=1", #"\{{a}}{{b}}{{a b}}{{a"#, "{{a}}{{a b}}{{a"),
    ("a={{a}}", "{{a}}", "{{a}}"), ("%SET=default", "{{SET}}", "outer"),
    ("%UNSET=default", "{{UNSET}}", "default"), ("a[1-2]=wxyz", "{{a}}", "xy"),
    ("a[9-]=wxyz", "{{a}}", ""), ("a[2-9223372036854775807]=wxyz", "{{a}}", "yz"),
  ])
  func expands(definition: Bytes, text: Bytes, expected: Bytes) throws {
    #expect(try expand(text, with: definition) == expected)
  }

  @Test(arguments: [
    ("=1", ""), ("a", ""), ("%UNSET", ""), ("a[2-1]=x", ""), ("a=1", "{{a:shout}}"),
    ("a=AA==", "{{a:64dec}}"),
  ])
  func refuses(definition: Bytes, text: Bytes) {
    #expect(throws: Failure.self) { try expand(text, with: definition) }
  }

  @Test func growthIsLimited() {
    let large = "a=" + Bytes([UInt8](repeating: 0x61, count: Variables.sizeLimit * 4 / 5))
    #expect(throws: Failure.self) { try expand("{{a:b64:b64}}", with: large) }
  }

  @Test func anyBytesSurviveBase64() throws {
    var generator = SeededGenerator(seed: 8)
    for count in 1..<100 {
      let value = Bytes(generator.octets(count).map { max($0, 1) })
      #expect(try expand("{{a:b64:64dec}}", with: "a=" + value) == value)
    }
  }
}
