import Foundation

/// Seeded runs of the binary on a network whose system DNS lies. Each has one random fault of a
/// resolver, an address or the client's own process. Needs `Lab.isIsolated`.
package struct Soak: Sendable {
  /// Cases at once. Most of a case's time is spent waiting.
  private static let width = 4

  /// How many cases each fault had.
  package private(set) var faults: [String: Int] = [:]
  /// The cases that did not end as they must, each with its number.
  package private(set) var failures: [String] = []
  package private(set) var hijackedRequests = 0

  /// A case's number is its seed.
  package init(cases numbers: Range<UInt64>) throws {
    _ = try Lab.systemDNS()
    let scene = try SoakScene()
    let remaining = Locked(numbers)
    let results = Locked<[(number: UInt64, fault: String, problem: String?)]>([])
    let finished = DispatchSemaphore(value: 0)
    for _ in 0..<Self.width {
      Thread.detachNewThread {
        while let number = remaining.update({ $0.popFirst() }) {
          let one = SoakCase(number: number, scene: scene)
          let problem: String?
          do {
            problem = try one.run()
          } catch {
            problem = "\(error)"
          }
          results.update { $0.append((number, one.fault, problem)) }
        }
        finished.signal()
      }
    }
    for _ in 0..<Self.width { finished.wait() }
    for (number, fault, problem) in results.value {
      faults[fault, default: 0] += 1
      if let problem { failures.append("case \(number), where \(fault): \(problem)") }
    }
    hijackedRequests = scene.hijackedRequests
  }
}
