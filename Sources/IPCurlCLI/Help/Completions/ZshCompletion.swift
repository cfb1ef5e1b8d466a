import Base

/// Completions for zsh.
enum ZshCompletion {
  static var script: String {
    #"""
    #compdef ipcurl ipcurl-warm
    # Written by 'ipcurl --generate zsh'. Change the source, then run 'make generate'.

    # A choice that ends in = or / is only the start of a value.
    _ipcurl_words() {
      local -a choices=(${=1})
      local result=1
      compadd -- ${choices:#*[=/]} && result=0
      compadd -Q -S '' -- ${(M)choices:#*[=/]} && result=0
      return result
    }

    _ipcurl_file_after_at() {
      compset -P '*@' && _files
    }

    _ipcurl() {
      local -a flags=(
        \#(OptionTable.all.flatMap(specs).joined(separator: "\n    "))
      )
      [[ $service == ipcurl-warm ]] && flags+=(
        \#(OptionGroup.warmOptions.flatMap(specs).joined(separator: "\n    "))
      )
      _arguments -s -S $flags '*:URL:_urls'
    }

    # Autoloaded from fpath, or sourced.
    if [[ $funcstack[1] == _ipcurl ]]; then _ipcurl "$@"; else compdef _ipcurl ipcurl ipcurl-warm; fi

    """#
  }

  /// Any flag may come again, if only after `--next`.
  private static func specs(for option: Option) -> [String] {
    option.spellings.map { flag in
      let joint = option.placeholder == nil ? "" : flag.utf8.count == 2 ? "+" : "="
      let value = option.completion.map {
        ":\(escaped(option.placeholder?.name.description ?? "topic")):\(action(for: $0))"
      }
      return "*\(escaped(flag))\(joint)[\(escaped(option.summary.description))]\(value ?? "")"
        .shellQuoted
    }
  }

  private static func action(for completion: Placeholder.Kind) -> String {
    switch completion {
    case .file, .outputFile: "_files"
    case .directory: "_files -/"
    case .textOrFile: "{_ipcurl_file_after_at}"
    case .words(let words): "{_ipcurl_words \"\(escaped(words().joined(separator: " ")))\"}"
    case .text: " "
    }
  }

  private static func escaped(_ text: String) -> String {
    text.map { "[]:\\".contains($0) ? "\\\($0)" : String($0) }.joined()
  }
}
