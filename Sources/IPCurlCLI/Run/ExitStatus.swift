import Base

/// Decides which failure of a run sets its exit code.
///
/// As in curl, that is the last transfer's result. But a failure is final, and no later success
/// hides it, under `-Z`, under checks, after a stop, and where it is not a transfer's own.
struct ExitStatus {
  private(set) var failure: Failure?
  private var isFinal = false

  /// `nil` is a success. Ctrl-C replaces any other failure.
  mutating func record(_ result: Failure?, isFinal: Bool) {
    guard !self.isFinal || result?.code == .interrupted else { return }
    failure = result
    self.isFinal = isFinal && result != nil
  }
}
