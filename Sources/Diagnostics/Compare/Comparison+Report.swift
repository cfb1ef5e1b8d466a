import Base
import IPDirect

extension Comparison: RepeatableReport {
  var json: JSON {
    let agreement = agreement
    return [
      "version": .reportVersion, "url": .string(url.description), "runs": .integer(runs),
      "same_reply": agreement == .unknown ? .null : .bool(agreement != .different),
      "routes": .object(series.map { ($0.name, Self.json(of: $0)) }),
      "differences": .object(alternatives.map { ($0.name, Self.json(of: difference(of: $0))) }),
      "checks": .array(results.map(\.json)), "notes": JSON(notes),
      "interrupted": .bool(wasInterrupted),
    ]
  }

  private static func json(of route: Series) -> JSON {
    [
      "addresses": JSON(route.addresses), "resolvers": JSON(route.resolvers),
      "failures": .integer(route.failures.count),
      "error": JSON(route.skipReason ?? route.failures.first?.message),
      "samples": .array(route.successes.map { JSON($0.record.phases) }),
      "phases": .object(Phase.allCases.map { ($0.rawValue, json(of: route.distribution(of: $0))) }),
    ]
  }

  private static func json(of times: Distribution?) -> JSON {
    [
      "min": JSON(milliseconds: times?.least), "median": JSON(milliseconds: times?.median),
      "p90": JSON(milliseconds: times?.quantile(0.9)), "max": JSON(milliseconds: times?.greatest),
    ]
  }

  private static func json(of difference: Difference?) -> JSON {
    [
      "median_ms": JSON(milliseconds: difference?.median),
      "low_ms": JSON(milliseconds: difference?.interval?.lowerBound),
      "high_ms": JSON(milliseconds: difference?.interval?.upperBound),
      "verdict": .string((difference?.verdict ?? .unavailable).rawValue),
    ]
  }

  /// One for each sample. A failed one has no times.
  var rows: [CSVRow] {
    series.flatMap { route in
      route.samples.enumerated().map { index, sample in
        CSVRow([
          "url": .string(url.description), "route": .string(route.name), "run": .integer(index + 1),
          "address": JSON(sample.record.hops.first?.candidate?.address?.description),
          "status": JSON(sample.status), "body_sha256": JSON(sample.bodyDigest),
          "error": JSON(sample.record.failure?.message),
        ]).adding(sample.record.failure == nil ? sample.record.phases : Phases([]))
      }
    }
  }

  var suite: TestSuite {
    let routes = series.map { route in
      TestCase(
        name: "route \(route.name)", time: route.distribution(of: .total)?.median,
        failure: route.successes.isEmpty ? route.failures.first?.message : nil,
        output: "\(route.failures.count) of \(route.samples.count.counting("run")) failed."
          + (route.route == .direct ? "" : " \(route.name) \(sentence(about: route))"))
    }
    let cutShort = wasInterrupted ? [TestCase(name: "comparison", failure: "Interrupted")] : []
    return TestSuite(name: url.description, cases: routes + results.map(\.testCase) + cutShort)
  }
}
