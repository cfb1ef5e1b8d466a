import Base
import Testing

@testable import IPCurlCLI

/// Walks the table, and holds each option's declaration against what the option does to the settings. So
/// a new option that lacks a trait fails here.
struct OptionTableTests {
  private static let samples: [Bytes] = [
    "7", "a=b", "a:1:127.0.0.1", "127.0.0.1", "https", "=https", "1.2", "policy", "a: b", "json",
    "ttfb=1s", "200", "ed25519", Bytes(String(repeating: "0", count: 64)),
  ]
  /// What these options need is missing from some builds of libcurl.
  private static let optional = ["proxy-http2", "proxy-http3"]

  private static let untouched = parts(of: settings([]) ?? Settings())
  /// For each option of the table, in order.
  private static let allChanges = OptionTable.all.map { changes(by: $0) }

  private static func settings(_ words: [Bytes]) -> Settings? {
    var parser = ArgumentParser()
    parser.mayRead = { _ in false }
    return (try? parser.read(["-q"] + words, environment: Environment([:]))).map { parser.settings }
  }

  /// Each stored value of the settings, by its path, such as `operation.request.maxTime`.
  private static func parts(of value: Any, at path: String = "") -> [String: String] {
    let mirror = Mirror(reflecting: value)
    guard mirror.displayStyle == .struct, !(value is Bytes) else {
      return [path: String(reflecting: value)]
    }
    let bookkeeping = ["flags", "current", "earlierOperations", "layer", "regionLayer"]
    return mirror.children.reduce(into: [:]) { all, child in
      guard let label = child.label, !bookkeeping.contains(label) else { return }
      all.merge(parts(of: child.value, at: path + label + ".")) { first, _ in first }
    }
  }

  /// The option with a value that it takes.
  private static func words(for option: Option) -> [Bytes]? {
    let flag = Bytes("--" + option.name)
    let tries = option.placeholder == nil ? [[flag]] : Self.samples.map { [flag, $0] }
    return tries.first { Self.settings($0) != nil }
  }

  private static func changes(by option: Option, then rest: [Bytes] = []) -> [String] {
    guard let words = words(for: option), let settings = Self.settings(words + rest) else {
      return []
    }
    return Self.parts(of: settings).filter { untouched[$0.key] != $0.value }.map(\.key)
  }

  /// The options that change any part of the settings with one of these beginnings.
  private func options(changing prefixes: String...) -> [Option] {
    let found = zip(OptionTable.all, Self.allChanges).filter { _, parts in
      parts.contains { part in prefixes.contains(where: part.hasPrefix) }
    }.map(\.0)
    #expect(!found.isEmpty, "\(prefixes)")
    return found
  }

  private func names(_ options: [Option], lacking traits: Option.Traits) -> [String] {
    options.filter { $0.traits.isDisjoint(with: traits) }.map(\.name)
  }

  @Test func everyOptionIsTried() {
    let untried = OptionTable.all.filter { Self.words(for: $0) == nil }.map(\.name)
    #expect(untried.filter { !Self.optional.contains($0) } == [])
  }

  @Test func namesAndLettersAreUnique() {
    let all = OptionTable.all + unsupportedOptions + OptionGroup.warmOptions
    #expect(all.map(\.name).uniqued.count == all.count)
    #expect(all.compactMap(\.short).uniqued.count == all.compactMap(\.short).count)
  }

  @Test func optionThatDecidesTheAddressSaysSo() {
    let deciding = options(
      changing: "operation.dns.", "operation.request.dns.", "operation.request.network.",
      "operation.request.resolveTable.", "operation.request.connectTo.",
      "operation.request.addresses.", "operation.request.unixSocket.",
      "operation.request.altSvcFile.", "operation.proxyHeaders.", "operation.socksAuthMethods.")
    #expect(names(deciding, lacking: .decidesAddress) == [])
  }

  @Test func optionThatDecidesTheTrustSaysSo() {
    let deciding = options(changing: "operation.trust.", "operation.request.tls.")
    #expect(names(deciding, lacking: .decidesTrust) == [])
  }

  @Test func optionHoldsAcrossNextIfAndOnlyIfItSaysSo() {
    for option in options(changing: "operation.") {
      let holds = Self.changes(by: option, then: ["a.example", "--next"]).contains {
        $0.hasPrefix("operation.")
      }
      let saysSo =
        option.traits.contains(.holdsAcrossNext) && !option.traits.contains(.firstHostOnly)
      #expect(holds == saysSo, "--\(option.name)")
    }
  }

  @Test func optionThatAWorkerCannotRunSaysSo() {
    let own = options(
      changing: "infoCommand.", "proxyMode.", "isDryRun.", "reports.", "console.trace.",
      "console.namedComponents.", "operation.diagnostics.mode.",
      "operation.diagnostics.showsTiming.",
      "operation.diagnostics.watchInterval.", "operation.diagnostics.checks.all.")
    #expect(names(own, lacking: .needsOwnProcess) == [])
  }

  @Test func optionAboutTheOutputIsIdleOrRefusedWhereThereIsNone() {
    let roles: [Option.Role?] = [.response, .responseHeaders, .output]
    // No mode keeps what `--out-null` discards.
    let others = options(
      changing: "operation.output.", "operation.outputs.", "operation.cookieJar."
    )
    .filter { !roles.contains($0.role) && $0.rule == nil }
    #expect(others.map(\.name) == ["out-null"])
  }

  @Test func valueThatIsCalledAPathIsOne() {
    for option in OptionTable.all {
      guard let placeholder = option.placeholder, case .text = placeholder.kind else { continue }
      let name = placeholder.name.description
      #expect(
        !["file", "dir"].contains(where: name.contains) && name != "path", "--\(option.name)")
    }
  }

  @Test func valueThatIsCalledASecretIsOne() {
    let secret = OptionTable.all.filter { option in
      let name = option.placeholder?.name.description ?? ""
      return ["password", "phrase", "token", "spec"].contains(where: name.contains)
    }
    #expect(secret.count > 5)
    #expect(names(secret, lacking: .secret) == [])
  }

  /// One of ipcurl's own would otherwise take an abbreviation away from one of curl's.
  @Test func optionIsInACategoryOfCurlsOrNeedsItsWholeName() {
    let options = OptionTable.groups.filter(\.categories.isEmpty).flatMap(\.options)
    #expect(names(options.filter(\.categories.isEmpty), lacking: .needsWholeName) == [])
  }
}
