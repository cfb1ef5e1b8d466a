import Base

/// One question to one resolver, or to system DNS, as a report shows it.
package struct LookupRecord: Equatable, Sendable {
  package enum Ending: Equatable, Sendable {
    case answered
    case failed(LookupCause)
    /// Another source gave an address first, or the transfer ended.
    case cancelled
  }

  package let resolver: String
  package let time: Seconds
  package let ending: Ending

  package init(resolver: String, time: Seconds, ending: Ending) {
    self.resolver = resolver
    self.time = time
    self.ending = ending
  }

  /// `nil` if it gave an address.
  package var errorKind: LookupErrorKind? {
    switch ending {
    case .answered: nil
    case .failed(let cause): cause.kind
    case .cancelled: .cancelled
    }
  }

  package var error: String? { if case .failed(let cause) = ending { cause.reason } else { nil } }
}
