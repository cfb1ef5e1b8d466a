import Lab

/// Runs the soak and prints its result. The arguments are the number of cases and the first seed.
func runSoak(_ arguments: [String]) throws {
  let numbers = arguments.compactMap { UInt64($0) }
  guard numbers.count == 2, arguments.count == 2 else { throw LabError("usage: soak CASES SEED") }
  let soak = try Soak(cases: numbers[1]..<numbers[1] + numbers[0])
  for (fault, count) in soak.faults.sorted(by: { $0.key < $1.key }) { say("\(count)\t\(fault)") }
  for failure in soak.failures { say(failure) }
  let summary =
    "\(numbers[0]) cases: \(soak.failures.count) failed, and the hijacker got "
    + "\(soak.hijackedRequests) requests"
  guard soak.failures.isEmpty, soak.hijackedRequests == 0 else { throw LabError(summary) }
  say(summary)
}
