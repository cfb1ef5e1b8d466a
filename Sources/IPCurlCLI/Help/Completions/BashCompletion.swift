import Base

/// Completions for bash, with or without the bash-completion package.
enum BashCompletion {
  static var script: String {
    let options = OptionTable.all
    let flags = options.map { "--\($0.name)" }.sorted().joined(separator: " ")
    let branches = options.compactMap(action).uniqued.map { branch(for: $0, among: options) }
    return #"""
      # Written by 'ipcurl --generate bash'. Change the source, then run 'make generate'.

      _ipcurl_flags='
        \#(flags.wrapped(to: 96).joined(separator: "\n  "))'

      # A choice that ends in = or / is only the start of a value.
      _ipcurl_words() {
        mapfile -t COMPREPLY < <(compgen -W "$2" -- "$1")
        if [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == *[=/] ]]; then compopt -o nospace; fi
      }

      # $1 is the whole value, and $2 is the part of it that bash will replace.
      _ipcurl_file_after_at() {
        [[ $1 == *@* ]] || return 0
        local name=${1##*@} files
        local prefix=${2%"$name"}
        mapfile -t files < <(compgen -f -- "$name")
        if [[ ${#files[@]} == 1 && -d ${files[0]} ]]; then
          files[0]+=/
          compopt -o nospace
        fi
        if ((${#files[@]})); then
          mapfile -t COMPREPLY < <(printf '%q\n' "${files[@]}")
          COMPREPLY=("${COMPREPLY[@]/#/$prefix}")
        fi
      }

      _ipcurl() {
        local index=$COMP_CWORD word=${COMP_WORDS[COMP_CWORD]} flag
        COMPREPLY=()
        # bash breaks words at = : and @, so put this one together again.
        while [[ $index -gt 1 && ${COMP_WORDS[index - 1]} != -* ]] &&
          [[ ${COMP_WORDS[index]} =~ ^[=:@]+$ || ${COMP_WORDS[index - 1]} =~ ^[=:@]+$ ]]; do
          index=$((index - 1))
          word=${COMP_WORDS[index]}$word
        done
        word=${word#=}
        flag=${COMP_WORDS[index - 1]/#--expand-/--}
        # In -fsSLo, the value belongs to the last letter.
        if [[ $flag =~ ^-[\#(switchLetters(options))]+(.)$ ]]; then flag=-${BASH_REMATCH[1]}; fi
        if [[ $word == -* ]]; then
          local flags=$_ipcurl_flags
          if [[ $1 == *ipcurl-warm ]]; then flags+=' \#(OptionGroup.warmOptions.map { "--\($0.name)" }.joined(separator: " "))'; fi
          _ipcurl_words "$word" "$flags"
          return
        fi
        case $flag in
      \#(branches.joined(separator: "\n"))
        esac
      }

      complete -F _ipcurl ipcurl ipcurl-warm

      """#
  }

  private static func switchLetters(_ options: [Option]) -> String {
    options.filter { $0.placeholder == nil }.compactMap { $0.short.map { String($0) } }.sorted()
      .joined()
  }

  private static func action(for option: Option) -> String? {
    switch option.completion {
    case .file, .outputFile: "compopt -o default"
    case .directory: "compopt -o dirnames"
    case .textOrFile: #"_ipcurl_file_after_at "$word" "$2""#
    case .words(let words): #"_ipcurl_words "$word" '\#(words().joined(separator: " "))'"#
    case .text, nil: nil
    }
  }

  private static func branch(for action: String, among options: [Option]) -> String {
    let flags = options.filter { self.action(for: $0) == action }.flatMap(\.spellings)
    let pattern = flags.joined(separator: " | ").wrapped(to: 94).joined(separator: " \\\n    ")
    return "    \(pattern))\n      \(action) ;;"
  }
}
