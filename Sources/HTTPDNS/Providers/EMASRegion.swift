import Base

/// A region of Alibaba's EMAS HTTPDNS, which decides where the first request goes.
enum EMASRegion: String, CaseIterable, Sendable {
  case cn, hk, sg, de, us
  /// The scheduler picks the nearest.
  case global

  /// Every address shows a certificate for this one name.
  var endpoint: Endpoint {
    Endpoint(httpsHost: "resolvers.httpdns.aliyuncs.com", addresses: addresses)
  }

  private var addresses: [Bytes] {
    switch self {
    case .cn:
      [
        "203.107.1.1", "203.107.1.97", "203.107.1.100", "203.119.238.240", "106.11.25.239",
        "59.82.99.47", "2401:b180:7001::31d", "2401:b180:2000:20::10", "2401:b180:2000:30::1c",
      ]
    case .hk: ["47.56.234.194", "47.56.119.115", "240b:4000:f10::178", "240b:4000:f10::188"]
    case .sg: ["161.117.200.122", "47.74.222.190", "240b:4000:f10::178", "240b:4000:f10::188"]
    case .de: ["47.89.80.182", "47.246.146.77", "2404:2280:3000::176", "2404:2280:3000::188"]
    case .us: ["47.246.131.175", "47.246.131.141", "2404:2280:4000::2bb", "2404:2280:4000::23e"]
    case .global: [Self.sg, .cn, .de, .us, .hk].flatMap { $0.addresses.prefix(1) }
    }
  }
}
