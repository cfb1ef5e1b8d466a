import Base

/// One use of an option: on the command line, or in a line of a config file.
struct Flag {
  let option: Option
  /// As it was written: `-o` or `--output`.
  var spelling: String
  /// False for the opposite of a toggle.
  var isOn = true
  var value: Bytes = ""
  /// The word after it, which `--help` takes for its topic.
  var nextWord: Bytes?
  /// How often its letter has stood in its word so far, as in `-vvv`.
  var repeats = 1
  var layer = Settings.Layer.commandLine
  /// The config file that holds it, and the number of its line.
  var place: (path: Bytes, line: Int)?
  /// The text of `file`, once that has been read.
  var fileText: Result<Bytes, Failure>?

  /// It comes from a config file that is read without being named, and so may give way.
  var isDefault: Bool { layer.isDefault }

  /// The text file that stands in for its value, as in `-H @FILE`.
  var file: (path: Bytes, purpose: String)? {
    guard case .valueOrFile(_, let marker, let purpose, _) = option.action else { return nil }
    return value.removingPrefix(Bytes(marker.description)).map { ($0, purpose.description) }
  }

  /// The path in the value of an option that takes a file.
  var path: Bytes { has(.secretPassword) ? value.certificateAndPassword().file : value }

  /// Whether its value is a PKCS#11 URI in place of a file. Such a URI may hold a PIN.
  var namesToken: Bool { has(.mayHoldKey) && value.lowercased.hasPrefix("pkcs11:") }

  func has(_ traits: Option.Traits) -> Bool { option.traits.isSuperset(of: traits) }
}

/// The text, after the config file and the line that it is about, if there is one.
func located(_ text: String, at place: (path: Bytes, line: Int)?) -> String {
  place.map { "\($0.path):\($0.line): \(text)" } ?? text
}

extension [Flag] {
  /// Without the opposites of toggles, and without the flags that those have undone.
  var active: [Flag] {
    var undone: Set<String> = []
    return reversed().filter { flag in
      if !flag.isOn { undone.insert(flag.option.name) }
      return undone.isEmpty || !undone.contains(flag.option.name)
    }.reversed()
  }
}
