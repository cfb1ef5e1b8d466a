import Base

extension Bytes {
  /// The value of `--ip-tos`: a number, or a name from RFC 1349, 2474, 2597, 3168 or their like.
  func trafficClass() throws(Failure) -> Int {
    var names: [Bytes: Int] = [
      "ef": 0xB8, "voice-admit": 0xB0, "le": 0x04, "ect1": 0x01, "ect0": 0x02, "ce": 0x03,
      "lowcost": 0x02, "mincost": 0x02, "reliability": 0x04, "throughput": 0x08, "lowdelay": 0x10,
    ]
    for selector in 0...7 { names["cs\(selector)"] = selector << 5 }
    for selector in 1...4 {
      for drop in 1...3 { names["af\(selector)\(drop)"] = selector << 5 | drop << 3 }
    }
    guard let value = names[lowercased] ?? wholeNumber, value <= 255 else {
      throw usageError("a number up to 255, or a name such as CS1, AF21 or EF")
    }
    return value
  }
}
