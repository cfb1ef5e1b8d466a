extension JSON {
  /// One step from a value to a value within it.
  package enum Step: Equatable, Sendable {
    case member(Bytes)
    case element(Int)
  }

  /// Why a text has no value to give at a path.
  package enum ReadError: Error { case notJSON, noSuchValue, tooDeep }

  /// For the value that is built. It keeps the functions that walk a value off the end of the stack.
  package static let nestingLimit = 128

  /// `nil` unless the text is an object or an array, and nests within the limit.
  package init?(parsing text: Bytes) {
    guard let value = try? JSON(at: [], in: text), value.members != nil || value.array != nil else {
      return nil
    }
    self = value
  }

  /// Checks the whole text, and builds only the value at the path. Of members with the same name, the
  /// last counts.
  package init(at path: [Step], in text: Bytes) throws(ReadError) {
    var selector = Selector(path: path)
    guard JSONToken.read(text, into: { selector.add($0) }) else { throw .notJSON }
    guard let value = selector.builder.value else { throw .noSuchValue }
    guard !selector.builder.isTooDeep else { throw .tooDeep }
    self = value
  }
}

/// Gives its builder the tokens of the value at a path.
private struct Selector {
  let path: [JSON.Step]
  var builder = Builder()
  /// The objects and arrays that are open, and how many of those the path leads through.
  var depth = 0
  var depthOnPath = 0
  /// Leads from the innermost container on the path to its next value.
  var step: JSON.Step?

  mutating func add(_ token: JSONToken) {
    guard builder.depth == 0 else { return builder.add(token) }
    switch token {
    case .key(let name): if depth == depthOnPath { step = .member(name) }
    case .end:
      depth -= 1
      guard depthOnPath > depth else { return }
      depthOnPath = depth
      step = nil
    case .scalar, .objectStart, .arrayStart: beginValue(with: token)
    }
  }

  private mutating func beginValue(with token: JSONToken) {
    let isOnPath = depth == depthOnPath && (depth == 0 || step == path[depth - 1])
    if depth == depthOnPath, case .element(let index) = step { step = .element(index + 1) }
    if isOnPath { builder = Builder() }
    if isOnPath, depth == path.count { return builder.add(token) }
    if case .scalar = token { return }
    depth += 1
    guard isOnPath else { return }
    depthOnPath = depth
    step = if case .arrayStart = token { .element(0) } else { nil }
  }
}

/// Makes one value of its tokens.
private struct Builder {
  private struct Container {
    /// `nil` for an array.
    var keys: [String]?
    var values: [JSON] = []
  }

  private var open: [Container] = []
  /// It goes on counting past the limit, where `open` does not grow.
  private(set) var depth = 0
  private(set) var isTooDeep = false
  private(set) var value: JSON?

  mutating func add(_ token: JSONToken) {
    switch token {
    case .scalar(let scalar): append(scalar)
    case .key(let name): open[open.count - 1].keys?.append(name.string)
    case .objectStart: begin(Container(keys: []))
    case .arrayStart: begin(Container())
    case .end:
      depth -= 1
      guard depth < open.count else { return }
      let ended = open.removeLast()
      append(
        ended.keys.map { .object(zip($0, ended.values).map { ($0, $1) }) } ?? .array(ended.values))
    }
  }

  private mutating func begin(_ container: Container) {
    depth += 1
    if depth <= JSON.nestingLimit { open.append(container) } else { isTooDeep = true }
  }

  private mutating func append(_ finished: JSON) {
    if open.isEmpty { value = finished } else { open[open.count - 1].values.append(finished) }
  }
}
