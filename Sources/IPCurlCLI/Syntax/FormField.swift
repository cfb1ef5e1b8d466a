import Base

/// One value of a `-F` argument, with the `;type=` and other parameters after it.
struct FormField {
  var content: Bytes
  var type: Bytes?
  var fileName: Bytes?
  var encoder: Bytes?
  var headers: [Bytes] = []
  var headerFiles: [Bytes] = []
  /// Parameters that curl does not define. They are warned of and dropped.
  var unknownParameters: [Bytes] = []

  /// Reads one value. In a list of files, a comma ends it and is left in `text`.
  init(reading text: inout ArraySlice<UInt8>, inList: Bool) {
    content = Self.word(&text, inList: inList)
    var extendsType = false
    while text.first.map({ $0 == ";" }) == true {
      let untrimmed = text.dropFirst()
      text = untrimmed.drop(while: \.isSpace)
      func takes(_ key: Bytes) -> Bool {
        guard Bytes(text.prefix(key.count)).equalsIgnoringCase(key) else { return false }
        text = text.dropFirst(key.count)
        return true
      }
      if !extendsType, takes("type=") {
        type = Self.bare(&text, inList: inList).trimmed
        extendsType = true
        continue
      }
      if takes("filename=") {
        fileName = Self.word(&text, inList: inList)
      } else if takes("encoder=") {
        encoder = Self.word(&text, inList: inList)
      } else if takes("headers=@") || takes("headers=<") {
        headerFiles.append(Self.word(&text, inList: inList))
      } else if takes("headers=") {
        headers.append(Self.word(&text, inList: inList))
      } else if extendsType {
        // A parameter of the type itself, such as its charset.
        text = untrimmed
        type = (type ?? "") + ";" + Self.bare(&text, inList: inList)
        continue
      } else if case let unknown = Self.word(&text, inList: inList), !unknown.isEmpty {
        unknownParameters.append(unknown)
      }
      extendsType = false
    }
  }

  /// Up to the next separator, less trailing spaces.
  private static func bare(_ text: inout ArraySlice<UInt8>, inList: Bool) -> Bytes {
    var word = text.prefix { $0 != ";" && !(inList && $0 == ",") }
    text = text.dropFirst(word.count)
    while word.last?.isSpace == true { word.removeLast() }
    return Bytes(word)
  }

  /// A word, in quotes or not. An opening quote that is never closed is part of it.
  private static func word(_ text: inout ArraySlice<UInt8>, inList: Bool) -> Bytes {
    text = text.drop(while: \.isSpace)
    guard text.first.map({ $0 == "\"" }) == true else { return bare(&text, inList: inList) }
    var rest = text.dropFirst()
    var word = Bytes()
    while let byte = rest.popFirst() {
      if byte == "\"" {
        text = rest
        _ = bare(&text, inList: inList)
        return word
      }
      let isEscape = byte == "\\" && rest.first.map { $0 == "\\" || $0 == "\"" } == true
      word.append(isEscape ? rest.removeFirst() : byte)
    }
    return bare(&text, inList: inList)
  }
}
