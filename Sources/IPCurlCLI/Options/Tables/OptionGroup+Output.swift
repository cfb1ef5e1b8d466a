import Base

extension OptionGroup {
  static let output = OptionGroup(
    name: "output", title: "Where replies go",
    options: [
      Option(
        "output", "o", "Write the body to this file",
        detail: """
          Each -o, -O or --out-null goes with one URL, in order. #1, #2 and so on stand for the
          URL's lists and ranges, and #<NAME> for one of the URL or of -T that starts with <NAME>.
          - is standard output, and lets binary data through to a terminal.

            -o 'day-#1.log' 'https://example.com/logs/[01-31]'
          """,
        .value("file") { $0.operation.outputs.append(.file(try $1.nonEmpty())) }),
      Option(
        "remote-name", "O", "Write the body to a file named as in the URL",
        detail: """
          The name is the last part of the URL's path, not decoded, and a redirect does not change
          it. If the path ends in /, it is the last directory, or else curl_response. A file of that
          name is overwritten.
          """,
        .toggle { settings, isOn in
          guard isOn || settings.operation.output.defaultPlace == .remoteName else { return }
          settings.operation.outputs.append(isOn ? .remoteName : .standardOutput)
        }),
      Option(
        "remote-name-all", "Take -O for every URL",
        .toggle { $0.operation.output.defaultPlace = $1 ? .remoteName : .standardOutput }),
      Option(
        "remote-header-name", "J", "With -O, take the name that the server suggests",
        detail: """
          The name comes from filename= in Content-Disposition, less any directory. It overwrites no
          file unless --clobber is given.
          """,
        .toggle { $0.operation.output.takesNameFromHeader = $1 }),
      Option("out-null", "Discard the body", .trigger { $0.operation.outputs.append(.nowhere) }),
      Option(
        "output-dir", "Put -o and -O files in this directory",
        .value("dir") { $0.operation.output.directory = $1.isEmpty ? nil : $1 }),
      Option(
        "create-dirs", "Create the directories that a file needs",
        detail: "It holds for -o, -O, -D and --etag-save.",
        .toggle { $0.operation.output.createsDirectories = $1 }),
      Option(
        "no-clobber", "Number a new file rather than overwrite",
        detail: """
          If NAME exists, the first free one of NAME.1 to NAME.99 is used.
          """,
        .toggle { $0.operation.output.clobbers = !$1 }),
      Option(
        "skip-existing", "Skip a URL whose file exists",
        detail: """
          A file that ipcurl left unfinished is fetched again, and so is one that fails
          --expect-sha256 or another check of the body.
          """,
        .toggle { $0.operation.output.skipsExisting = $1 }),
      Option(
        "remove-on-error", "Remove the file of a transfer that fails",
        .toggle { $0.operation.output.removesOnError = $1 }),
      Option(
        "remote-time", "R", "Give the file the reply's Last-Modified time",
        .toggle { $0.operation.output.setsRemoteTime = $1 }),
      Option(
        "xattr", "Note URL and type in the file's attributes",
        detail: """
          The attributes are user.xdg.origin.url, without any login, and user.mime_type.
          """,
        .toggle { $0.operation.output.setsAttributes = $1 }),
      Option(
        "continue-at", "C", "Resume at this byte; - is the file's size",
        detail: """
          The rest of a download is appended to the file. For an upload, the offset is how much of
          the file to skip. A file that is complete already is a success, also under -f. With - and
          --retry, each try goes on where the last one ended, if the server's size and its strong
          ETag or Last-Modified show the same version. Otherwise the download starts again. An
          unfinished file notes its version in an extended attribute, for a later run. It cannot be
          used with -r.

            -C - -O https://example.com/large.iso
          """,
        .value("offset") {
          $0.operation.output.resume =
            $1 == "-" ? .automatic : .offset(try $1.integer(in: 0...Int.max))
        }),
      Option(
        "include", "i", "Show the reply's headers before its body",
        .toggle { $0.operation.output.includesHeaders = $1 }),
      Option(
        "show-headers", "The same as --include",
        .toggle { $0.operation.output.includesHeaders = $1 }),
      Option(
        "dump-header", "D", "Write the reply's headers to this file",
        .value("file") { $0.operation.output.headerFile = try $1.nonEmpty() }),
      Option(
        "styled-output", "Show header names in bold on a terminal",
        .toggle { $0.console.stylesHeaders = $1 }),
      Option(
        "no-buffer", "N", "Fail as soon as the output's reader has left",
        detail: """
          Each piece is written as it arrives, with or without this flag. Without it, a reader such
          as grep -q may leave in the middle of an output of at most 4 KiB, which curl would have
          written in one piece.
          """,
        .toggle { $0.operation.output.isUnbuffered = $1 }),
      Option(
        "write-out", "w", "Print this after each transfer",
        detail: #"""
          %{NAME} is a variable, %header{NAME} a header of the reply, and %% a percent sign; \n, \r
          and \t work as in C. %output{FILE} sends what follows to a file, and %output{>>FILE}
          appends. %header{NAME:all:SEPARATOR} is every such header of every hop. %time{FORMAT} is
          the time in UTC by strftime, with %f for microseconds. @FILE reads the format from a file.

            -w '%{http_code} %{remote_ip} %{dns_source} %{time_total}\n'
          """#,
        .value("format") { settings, text in
          let file = try text.removingPrefix("@").map { try TextFile.read($0, purpose: "-w file") }
          settings.operation.output.writeOut = file?.replacing("\n", with: "") ?? text
        }),
      Option(
        "fail", "f", "Exit 22, with no body, on a status of 400 or more",
        .toggle { $0.operation.request.failsOnErrorStatus = $1 }),
      Option(
        "fail-with-body", "Exit 22 on such a status, and keep the body",
        .toggle { $0.operation.output.failsWithBody = $1 }),
    ])
}
