import Base
import Testing

@testable import Diagnostics

struct JSONExpectationTests {
  static let document: Bytes = #"""
    {"s":"DOWN","a":[1.0],"o":{"x":1e2,"y":[0.5]},"n":2,"text":"5","ok":false,"none":null,"$ref":"r",
     "cut":"hi \ud83d","big":9007199254740993,"huge":123456789012345678901,"twice":1,"twice":2}
    """#

  @Test(arguments: [
    (".s==DOWN", true), (".s == DOWN", true), ("$.s = DOWN", true), (#"$["s"]="DOWN""#, true),
    ("$ref=r", true), (".s != DOWN", false), (".s!= DOWN ", false), (".s!=UP", true),
    (".a=[1]", true), (".a!=[1]", false), (".a!=[1,1]", true),
    (#".o!={"y":[5e-1],"x":100}"#, false),
    (#".o={"x":100}"#, false), (#".o!={"x":100,"z":[0.5]}"#, true), (".twice=2", true),
    (".n<3", true), (".n < 2", false), (".n<=2.0", true), (".n>=2.5", false), (".n > -1e3", true),
    (".o.y[0]>0.4", true), (".absent<1", false), (".text<9", false), (".none<1", false),
    (".ok!=False", false), (#".ok!="false""#, false), (#".n!="2""#, false), (".ok!=true", true),
    (".o!=DOWN", false), (".n!=02", false),
    (".none!=timeout", true), (".s!=null", true), (".cut=hi \u{FFFD}", true),
    (".big>9007199254740992", true), (".big!=9007199254740992.0", false),
    (".huge=123456789012345678901", true), (".huge!=123456789012345678902", false),
    (".huge>1", true),
  ])
  func judges(expectation: Bytes, passes: Bool) throws {
    #expect(try JSONExpectation(expectation).judge(Self.document).passed == passes)
  }

  @Test(arguments: [
    ".s!==DOWN", ".s!='DOWN'", ".s!=“DOWN”", #".s!=DOWN""#, ".s!=DOWN|OUT", ".s!=DOWN,OUT",
    ".s!=A and .n=1", #".s!="DOWN"#, ".a!=[1,", ".o!={x:1}", ".s!=", ".s!=~DOWN",
    ".s ! = DOWN",
    ".s!=A && .t!=B", ".s!=A,.t!=B", ".n<>2", ".n<two", ".n>", ".s", "$", "$..s=1", ".s.=1", "!=1",
  ])
  func refusesWhatMayBeASlip(expectation: Bytes) {
    #expect(throws: Failure.self) { try JSONExpectation(expectation) }
  }
}
