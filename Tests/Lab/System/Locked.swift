import Foundation

/// A value that a test and a server's threads share.
package final class Locked<Value>: @unchecked Sendable {
  private let lock = NSLock()
  private var stored: Value

  package init(_ value: Value) { stored = value }

  package var value: Value {
    get { update { $0 } }
    set { update { $0 = newValue } }
  }

  package func update<Result>(_ change: (inout Value) throws -> Result) rethrows -> Result {
    try lock.withLock { try change(&stored) }
  }
}

/// Waits for something that another thread or process does. False if it never happens.
package func eventually(within limit: TimeInterval = 10, _ holds: () throws -> Bool) rethrows
  -> Bool
{
  let deadline = Date() + limit
  while Date() < deadline {
    if try holds() { return true }
    Thread.sleep(forTimeInterval: 0.005)
  }
  return try holds()
}
