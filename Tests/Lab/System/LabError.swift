import Foundation

/// Something in the lab could not be set up, or a program under test had to be stopped.
package struct LabError: Error, CustomStringConvertible {
  package let description: String

  package init(_ description: String) { self.description = description }

  /// The failure of the system call that was made last.
  static func system(_ action: String) -> LabError {
    LabError("\(action): \(String(cString: strerror(errno)))")
  }
}
