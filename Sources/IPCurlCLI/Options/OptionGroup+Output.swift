extension OptionGroup {
  static let output = OptionGroup(
    name: "output", title: "Where replies go", role: .response, categories: [.output],
    options: [
      Option(
        "output", short: "o", "Write the body to this file",
        detail: """
          Each -o, -O or --out-null goes with one URL, in order. #1, #2 and so on stand for the
          URL's lists and ranges, and #<NAME> for one of the URL or of -T that starts with <NAME>.
          - is standard output, and lets binary data through to a terminal.

            -o 'day-#1.log' 'https://example.com/logs/[01-31]'
          """, role: .output, traits: .inShortHelp, categories: [.curl],
        .value(.file) { $0.operation.outputs.append(.file(try $1.nonEmpty())) }),
      Option(
        "remote-name", short: "O", "Write the body to a file named as in the URL",
        detail: """
          The name is the last part of the URL's path, not decoded, and a redirect does not change
          it. If the path ends in /, it is the last directory, or else curl_response. A file of that
          name is overwritten.
          """, role: .output,
        .toggle { settings, isOn in
          guard isOn || settings.operation.output.defaultPlace == .remoteName else { return }
          settings.operation.outputs.append(isOn ? .remoteName : .standardOutput)
        }),
      Option(
        "remote-name-all", "Take -O for every URL", role: .output,
        .toggle { $0.operation.output.defaultPlace = $1 ? .remoteName : .standardOutput }),
      Option(
        "remote-header-name", short: "J", "With -O, take the name that the server suggests",
        detail: """
          The name comes from filename= in Content-Disposition, less any directory. It overwrites no
          file unless --clobber is given.
          """, categories: [.http], choice: .nameFromHeader,
        .toggle { $0.operation.output.takesNameFromHeader = $1 }),
      Option(
        "download", "Save a file, and finish it whatever one address does",
        detail: """
          It implies -fL, and -O unless -o is given. A large file is fetched in ranges from all of the
          host's addresses, and a range that breaks or stalls goes on at another. The bytes wait in
          FILE.ipcurl-part, and FILE appears once it is whole and has passed its checks. After a failure
          or a kill, the same command goes on from there. It gives up after five tries in a row that
          gain nothing, or after the retries of --retry. With -J it also reads filename*.

            --download --expect-sha256 @SHA256SUMS https://example.com/big.iso
          """, role: .output, traits: [.needsWholeName, .needsOwnProcess, .inShortHelp],
        choice: .download,
        .toggle { $0.operation.output.isDownload = $1 }),
      Option(
        "split", "Download with at most N connections (default 4)",
        detail: """
          N is from 1 to 16. It implies --download. A pipe or a device gets one connection at a time.
          """, role: .output, traits: [.needsWholeName, .needsOwnProcess], choice: .download,
        .value("n") {
          $0.operation.output.split = try $1.integer(in: 1...16)
          $0.operation.output.isDownload = true
        }),
      Option(
        "out-null", "Discard the body", role: .request,
        .trigger { $0.operation.outputs.append(.nowhere) }),
      Option(
        "output-dir", "Put -o and -O files in this directory", categories: [.curl],
        .value(.directory) { $0.operation.output.directory = $1.isEmpty ? nil : $1 }),
      Option(
        "create-dirs", "Create the directories that a file needs",
        detail: "It holds for -o, -O, -D, -c, --report-file and the other files that are written.",
        role: .ownWork, categories: [.curl],
        rule: { settings, _ in
          let options = settings.operation.diagnostics
          let writesFiles = options.isOrdinary || !settings.operation.writtenFiles.isEmpty
          return writesFiles ? nil : .idle("by \(options.modeFlag), which keeps no reply")
        },
        .toggle { $0.operation.output.createsDirectories = $1 }),
      Option(
        "no-clobber", "Number a new file rather than overwrite",
        detail: """
          If NAME exists, the first free one of NAME.1 to NAME.99 is used.
          """, categories: [.curl], choice: .noClobber,
        .toggle { $0.operation.output.clobbers = !$1 }),
      Option(
        "skip-existing", "Skip a URL whose file exists",
        detail: """
          A file that ipcurl left unfinished is fetched again, and so is one that fails
          --expect-sha256 or another check of the body.
          """, categories: [.curl],
        .toggle { $0.operation.output.skipsExisting = $1 }),
      Option(
        "remove-on-error", "Remove the file of a transfer that fails", categories: [.curl],
        choice: .removeOnError,
        .toggle { $0.operation.output.removesOnError = $1 }),
      Option(
        "remote-time", short: "R", "Give the file the reply's Last-Modified time",
        .toggle { $0.operation.output.setsRemoteTime = $1 }),
      Option(
        "xattr", "Note URL and type in the file's attributes",
        detail: """
          The attributes are user.xdg.origin.url, without any login, and user.mime_type.
          """, categories: [.misc],
        .toggle { $0.operation.output.setsAttributes = $1 }),
      Option(
        "continue-at", short: "C", "Resume at this byte; - is the file's size",
        detail: """
          The rest of a download is appended to the file. For an upload, the offset is how much of
          the file to skip. A file that is complete already is a success, also under -f. With - and
          --retry, each try goes on where the last one ended, if the server's size and its strong
          ETag or Last-Modified show the same version. Otherwise the download starts again. An
          unfinished file notes its version in an extended attribute, for a later run. It cannot be
          used with -r, -J, --no-clobber or --remove-on-error.

            -C - -O https://example.com/large.iso
          """, categories: [.connection], choice: .resume,
        rule: { settings, flag in
          guard settings.isDownloading, flag.value == "-" else {
            return .unlessDownloading(settings, flag)
          }
          return .idle("by --download, which goes on from its own part file")
        },
        .value("offset") {
          $0.operation.output.resume =
            $1 == "-" ? .automatic : .offset(try $1.integer(in: 0...Int.max))
        }),
      Option(
        "include", short: "i", "Show the reply's headers before its body", role: .responseHeaders,
        categories: [.verbose], rule: Option.Verdict.unlessDownloading,
        .toggle { $0.operation.output.includesHeaders = $1 }),
      Option(
        "show-headers", "The same as --include", role: .responseHeaders,
        categories: [.http, .verbose], rule: Option.Verdict.unlessDownloading,
        .toggle { $0.operation.output.includesHeaders = $1 }),
      Option(
        "dump-header", short: "D", "Write the reply's headers to this file", role: .output,
        categories: [.http],
        .value(.outputFile) { $0.operation.output.headerFile = try $1.nonEmpty() }),
      Option(
        "styled-output", "Show header names in bold on a terminal", role: .scheduling,
        categories: [.global, .verbose],
        .toggle { $0.console.stylesHeaders = $1 }),
      Option(
        "no-buffer", short: "N", "Fail as soon as the output's reader has left",
        detail: """
          Each piece is written as it arrives, with or without this flag. Without it, a reader such
          as grep -q may leave in the middle of an output of at most 4 KiB, which curl would have
          written in one piece.
          """, categories: [.curl],
        .toggle { $0.operation.output.isUnbuffered = $1 }),
      Option(
        "write-out", short: "w", "Print this after each transfer",
        detail: #"""
          %{NAME} is a variable, %header{NAME} a header of the reply, and %% a percent sign; \n, \r
          and \t work as in C. %output{FILE} sends what follows to a file, and %output{>>FILE}
          appends. %header{NAME:all:SEPARATOR} is every such header of every hop. %time{FORMAT} is
          the time in UTC by strftime, with %f for microseconds. @FILE reads the format from a file.

            -w '%{http_code} %{remote_ip} %{dns_source} %{time_total}\n'
          """#, role: .request, categories: [.verbose],
        rule: { settings, flag in
          let options = settings.operation.diagnostics
          let isUsed = options.isOrdinary || (options.mode == .transfer && !flag.isDefault)
          return isUsed ? nil : .idle("by \(options.modeFlag); --report json has the figures")
        },
        .valueOrFile(.textOrFile("format"), purpose: "-w file") { settings, argument in
          settings.operation.output.writeOut =
            switch argument {
            case .text(let text): text
            case .file(_, let text): text.replacing("\n", with: "")
            }
        }),
      Option(
        "fail", short: "f", "Exit 22, with no body, on a status of 400 or more", role: .request,
        traits: .inShortHelp, categories: [.http],
        .toggle {
          $0.operation.request.failsOnErrorStatus = $1
          if $1 { $0.operation.output.failsWithBody = false }
        }),
      Option(
        "fail-with-body", "Exit 22 on such a status, and keep the body", role: .output,
        categories: [.http], rule: Option.Verdict.unlessDownloading,
        .toggle {
          $0.operation.output.failsWithBody = $1
          if $1 { $0.operation.request.failsOnErrorStatus = false }
        }),
    ])
}
