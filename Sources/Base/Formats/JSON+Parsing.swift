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

  /// Checks the whole text, and leaves out the members for which `skips` holds. That is given the key of
  /// the outermost member that the member is in, if there is one, and its own.
  package init?(
    parsing text: Bytes, skipping skips: @escaping (_ outer: String?, _ key: String) -> Bool
  ) {
    let builder = Builder(skips: skips)
    guard JSONToken.read(text, into: builder), !builder.isTooDeep, let value = builder.value else {
      return nil
    }
    self = value
  }

  /// Checks the whole text, and builds only the value at the path. Of members with the same name, the
  /// last counts.
  package init(at path: [Step], in text: Bytes) throws(ReadError) {
    let selector = Selector(path: path)
    guard JSONToken.read(text, into: selector) else { throw .notJSON }
    guard let value = selector.builder.value else { throw .noSuchValue }
    guard !selector.builder.isTooDeep else { throw .tooDeep }
    self = value
  }
}

/// Gives its builder the tokens of the value at a path.
private final class Selector: JSONTokenReceiver {
  let path: [JSON.Step]
  var builder = Builder()
  /// The objects and arrays that are open, and how many of those the path leads through.
  var depth = 0
  var depthOnPath = 0
  /// Leads from the innermost container on the path to its next value.
  var step: JSON.Step?

  init(path: [JSON.Step]) { self.path = path }

  func skipsMember(_ name: String) -> Bool { false }

  func add(_ token: JSONToken) {
    guard builder.depth == 0 else { return builder.add(token) }
    switch token {
    case .key(let name): if depth == depthOnPath { step = .member(Bytes(name)) }
    case .end:
      depth -= 1
      guard depthOnPath > depth else { return }
      depthOnPath = depth
      step = nil
    case .scalar, .objectStart, .arrayStart: beginValue(with: token)
    }
  }

  private func beginValue(with token: JSONToken) {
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
private final class Builder: JSONTokenReceiver {
  private struct Container {
    let isObject: Bool
    /// Where its values begin in `members`.
    let start: Int
    /// That of the member which is being read.
    var key = ""
  }

  private let skips: (String?, String) -> Bool
  private var open: [Container] = []
  /// The values so far of all the open containers.
  private var members: [(key: String, value: JSON)] = []
  /// It goes on counting past the limit, where `open` does not grow.
  private(set) var depth = 0
  private(set) var isTooDeep = false
  private(set) var value: JSON?

  init(skips: @escaping (String?, String) -> Bool = { _, _ in false }) { self.skips = skips }

  func skipsMember(_ name: String) -> Bool { skips(depth > 1 ? open[0].key : nil, name) }

  func add(_ token: JSONToken) {
    switch token {
    case .scalar(let scalar): append(scalar)
    case .key(let name): open[open.count - 1].key = name
    case .objectStart: begin(isObject: true)
    case .arrayStart: begin(isObject: false)
    case .end:
      depth -= 1
      guard depth < open.count else { return }
      let ended = open.removeLast()
      let value: JSON =
        ended.isObject
        ? .object(Array(members[ended.start...])) : .array(members[ended.start...].map(\.value))
      members.removeSubrange(ended.start...)
      append(value)
    }
  }

  private func begin(isObject: Bool) {
    depth += 1
    isTooDeep = isTooDeep || depth > JSON.nestingLimit
    if depth <= JSON.nestingLimit {
      open.append(Container(isObject: isObject, start: members.count))
    }
  }

  private func append(_ finished: JSON) {
    if let key = open.last?.key { members.append((key, finished)) } else { value = finished }
  }
}
