import Base
import CCurl

/// A libcurl option and its value, to be applied to any number of handles.
package struct CurlOption: Equatable, Sendable {
  package enum Value: Equatable, Sendable {
    case number(Int)
    case text(Bytes?)
    case list([Bytes])
    case blob(Bytes)
  }

  package let option: CURLoption
  package let value: Value
  /// The flag to name if libcurl refuses the value.
  package var flag: String?

  package init(_ option: CURLoption, _ value: Value, flag: String? = nil) {
    self.option = option
    self.value = value
    self.flag = flag
  }

  package init(_ option: CURLoption, _ number: Int) { self.init(option, .number(number)) }
  package init(_ option: CURLoption, _ isOn: Bool) { self.init(option, .number(isOn ? 1 : 0)) }
  package init(_ option: CURLoption, _ text: Bytes?) { self.init(option, .text(text)) }
}

extension [CurlOption] {
  /// Replaces any earlier value of the same option.
  package mutating func put(_ curlOption: CurlOption) {
    removeAll { $0.option == curlOption.option }
    append(curlOption)
  }

  package func number(_ option: CURLoption) -> Int? {
    if case .number(let number) = last(where: { $0.option == option })?.value {
      number
    } else {
      nil
    }
  }

  package func text(_ option: CURLoption) -> Bytes? {
    if case .text(let text) = last(where: { $0.option == option })?.value { text } else { nil }
  }

  package func isOn(_ option: CURLoption) -> Bool { (number(option) ?? 0) != 0 }
}
