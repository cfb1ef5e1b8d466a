import Base
import CCurl
import Curl

extension OptionGroup {
  static let request = OptionGroup(
    name: "http", title: "The request", role: .request, categories: [.http],
    options: [
      Option(
        "url", "A URL to fetch, or a file of URLs",
        detail: """
          @FILE reads a URL from each line, and @- from standard input. Those are not globbed, and
          each is saved as by -O unless an output option goes with it. A line that starts with # is a
          comment.
          """, role: .ownWork, categories: [.curl],
        .valueOrFile(.textOrFile("url|@file"), purpose: "URL file") { settings, argument in
          switch argument {
          case .text(let url): settings.operation.urls.append(url)
          case .file(let path, let text): try settings.operation.addURLs(listedIn: text, at: path)
          }
        }),
      Option(
        "request", short: "X", "Send this word as the method",
        detail: """
          Only the word changes: the body and the handling of the reply stay as the other flags set
          them, and -L sends the word on every hop. For HEAD, use -I.
          """, categories: [.connection], choice: .customMethod,
        .value(.words("method", ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"])) {
          $0.operation.request.customMethod = try $1.oneLine().nonEmpty()
        }),
      Option(
        "head", short: "I", "Fetch the headers alone", choice: .head,
        .toggle { $0.operation.request.wantsHeadOnly = $1 }),
      Option(
        "header", short: "H", "Add, replace or remove a request header",
        detail: """
          'Name: value' adds a header or replaces a built-in one, 'Name:' removes it, and 'Name;'
          sends it empty. @FILE reads a header from each line. Authorization, Cookie and Host do not
          follow a redirect to another origin.
          """, traits: .inShortHelp,
        .valueOrFile(.textOrFile("header|@file"), purpose: "header file") { settings, argument in
          let lines = try argument.headerLines { settings.operation.warnings.append($0) }
          settings.operation.request.headers += lines
        }),
      Option(
        "user-agent", short: "A", "Send this User-Agent; empty sends none",
        .value("name") { $0.operation.request.userAgent = try $1.oneLine() }),
      Option(
        "referer", short: "e", "Send this Referer; ';auto' sets it on redirects",
        .value("url") { settings, text in
          let referer = try text.oneLine().upTo(";auto")
          settings.operation.request.referer = referer.isEmpty ? nil : referer
          settings.operation.request.redirects.setsReferer = text.includes(";auto")
        }),
      Option(
        "range", short: "r", "Ask for these bytes only: 0-499",
        detail: """
          500- runs to the end, -500 is the last 500 bytes, and commas join several ranges. A server
          may send the whole body all the same.
          """, choice: .range,
        .value("range") { settings, text in
          let range = try text.oneLine().nonEmpty()
          settings.operation.request.range = range.wholeNumber == nil ? range : range + "-"
        }),
      Option(
        "compressed", "Ask for a compressed reply, and decode it", traits: .leavesConnection,
        .toggle {
          $0.set(CurlOption(CURLOPT_ACCEPT_ENCODING, $1 ? "" : nil))
          $0.operation.diagnostics.checks.seeDecodedBody = $1
        }),
      Option(
        "tr-encoding", "Ask for a compressed Transfer-Encoding", traits: .leavesConnection,
        .curlToggle(CURLOPT_TRANSFER_ENCODING)),
      Option(
        "raw", "Undo no content or transfer encoding", rule: Option.Verdict.unlessDownloading,
        .toggle { $0.operation.request.isRaw = $1 }),
      Option(
        "ignore-content-length", "Read until the server closes",
        rule: Option.Verdict.unlessDownloading,
        .toggle { $0.operation.request.ignoresContentLength = $1 }),
      Option(
        "request-target", "Send this in place of the URL's path",
        .value("target") { $0.operation.request.requestTarget = try $1.oneLine() }),
      Option(
        "path-as-is", "Leave /../ and /./ in the path", traits: .leavesConnection,
        categories: [.curl],
        .toggle {
          $0.set(CurlOption(CURLOPT_PATH_AS_IS, $1))
          $0.operation.request.redirects.keepsDotSegments = $1
        }),
      Option(
        "globoff", short: "g", "Take {} and [] in URLs literally", role: .ownWork,
        categories: [.curl],
        .toggle { $0.operation.expandsGlobs = !$1 }),
      Option(
        "disallow-username-in-url", "Refuse a URL that holds a user name", categories: [.curl],
        .toggle { $0.operation.request.forbidsUserInURL = $1 }),
      Option(
        "proto", "Allow only these schemes: =https",
        detail: """
          Entries are separated by commas and read in order: +NAME allows, -NAME forbids, and =NAME
          allows nothing else. A name is http, https or all.
          """, categories: [.connection, .curl],
        .value("protocols") { $0.operation.request.schemes = try $1.schemes() }),
      Option(
        "proto-default", "The scheme for a URL without one", categories: [.connection, .curl],
        .value(.words("protocol", ["http", "https"])) { settings, text in
          guard let scheme = ["http", "https"].first(where: { text.equalsIgnoringCase(Bytes($0)) })
          else {
            throw Failure(.unsupportedProtocol, "ipcurl speaks http and https, not '\(text)'")
          }
          settings.operation.defaultScheme = scheme
        }),
      Option("http0.9", "Accept a reply without headers", .curlToggle(CURLOPT_HTTP09_ALLOWED)),
      Option(
        "http1.0", short: "0", "Speak HTTP/1.0", .httpVersion(CURL_HTTP_VERSION_1_0)),
      Option(
        "http1.1", "Speak HTTP/1.1", .httpVersion(CURL_HTTP_VERSION_1_1)),
      Option(
        "http2", "Speak HTTP/2 where the server agrees", .httpVersion(CURL_HTTP_VERSION_2_0)),
      Option(
        "http2-prior-knowledge", "Speak HTTP/2 without asking first",
        .httpVersion(CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE)),
      Option(
        "http3", "Try HTTP/3, if the linked libcurl has it", .httpVersion(CURL_HTTP_VERSION_3)),
      Option(
        "http3-only", "Speak HTTP/3 alone, if the linked libcurl has it",
        .httpVersion(CURL_HTTP_VERSION_3ONLY)),
    ])

  static let body = OptionGroup(
    name: "post", title: "Bodies and uploads", role: .request, categories: [.http, .post, .upload],
    options: [
      Option(
        "data", short: "d", "POST this; @file is read without its line ends",
        detail: """
          The type is application/x-www-form-urlencoded, but the text is sent as you wrote it;
          --data-urlencode encodes. Several pieces are joined with &. @- reads standard input.
          """, traits: .inShortHelp, choice: .post,
        .value(.data) { $0.operation.body.pieces.append(.text($1)) }),
      Option(
        "data-ascii", "The same as --data", choice: .post,
        .value(.data) { $0.operation.body.pieces.append(.text($1)) }),
      Option(
        "data-binary", "POST this; @file is sent byte for byte", choice: .post,
        .value(.data) { $0.operation.body.pieces.append(.binary($1)) }),
      Option(
        "data-raw", "POST this; @ means nothing", choice: .post,
        .value("text") { $0.operation.body.pieces.append(.raw($1)) }),
      Option(
        "data-urlencode", "POST [name=]text or [name]@file, URL-encoded",
        detail: """
          The name is sent as it is, and only the content is encoded. Start with = if the text
          itself holds = or @.

            --data-urlencode 'q=fish & chips' --data-urlencode note@note.txt
          """, choice: .post,
        .value(.data) { $0.operation.body.pieces.append(.urlEncoded($1)) }),
      Option(
        "json", "POST this as JSON, and accept JSON",
        detail: """
          Sets Content-Type and Accept to application/json, unless -H does. @FILE and @- read the
          body, and several pieces are joined with nothing between them. The text is not checked.
          """, choice: .post,
        .value(.data) { $0.operation.body.pieces.append(.json($1)) }),
      Option(
        "get", short: "G", "Put the data in the URL's query, and GET",
        .toggle { $0.operation.body.goesInQuery = $1 }),
      Option(
        "url-query", "Add [name=]text to the URL's query, encoded",
        detail: """
          Takes the forms of --data-urlencode, and works beside a body. Text after a leading + is
          added without encoding.
          """,
        .value(.data) { $0.operation.body.queries.append($1) }),
      Option(
        "form", short: "F", "POST a multipart field; name=@file attaches one",
        detail: """
          NAME=TEXT is a plain field, NAME=@FILE attaches a file, and NAME=<FILE takes the field's
          text from a file; - is standard input. After the content may come ;type=TYPE,
          ;filename=NAME, ;headers=LINE, ;headers=@FILE and ;encoder=base64 (or binary, 8bit, 7bit,
          quoted-printable). Put double quotes around content that holds ; or a comma. NAME=( opens
          a nested multipart and =) closes it. For text that you do not control, use --form-string.

            -F 'title=Holiday' -F 'photo=@1.jpg;type=image/jpeg;filename=a.jpg'
          """, choice: .form,
        .value(.textOrFile("name=content")) { $0.operation.body.formFields.append(($1, false)) }),
      Option(
        "form-string", "POST a multipart field, taken literally", choice: .form,
        .value("name=text") { $0.operation.body.formFields.append(($1, true)) }),
      Option(
        "form-escape", "Escape field and file names with backslashes", traits: .leavesConnection,
        .curlToggle(CURLOPT_MIME_OPTIONS)),
      Option(
        "upload-file", short: "T", "PUT this file; - is standard input",
        detail: """
          If the URL ends in /, the file's name is added to it. Each -T goes with one URL, and may
          hold lists and ranges as a URL does. A lone . is standard input too.
          """, choice: .put,
        .value(.file) { $0.operation.uploads.append($1) }),
      Option(
        "crlf", "Turn LF into CRLF in an upload", traits: .leavesConnection,
        .curlToggle(CURLOPT_CRLF)),
      Option(
        "expect100-timeout", "How long to wait for 100 Continue",
        traits: [.leavesConnection, .leavesResponse], categories: [.timeout],
        .value("seconds") {
          $0.set(
            CurlOption(CURLOPT_EXPECT_100_TIMEOUT_MS, try $1.timeLimit()?.wholeMilliseconds ?? 1000)
          )
        }),
    ])

  static let redirects = OptionGroup(
    name: "redirect", title: "Redirects", role: .request, categories: [.http],
    options: [
      Option(
        "location", short: "L", "Follow redirects, resolving each host",
        detail: """
          A POST becomes a GET after 301, 302 and 303. Logins, and Authorization and Cookie headers
          set by hand, go only to the first URL's scheme, host and port.
          """, traits: .inShortHelp,
        .toggle {
          if $1, $0.operation.request.redirects.resetsCustomMethod,
            !$0.operation.hasDefault("follow")
          {
            $0.operation.warnings.append("--location replaces --follow")
          }
          $0.operation.request.redirects.follows = $1
          $0.operation.request.redirects.resetsCustomMethod = false
        }),
      Option(
        "follow", "Like -L, but a redirect may change a -X method",
        detail: """
          After a 303, or a 301 or 302 that answers a POST, the next request is a GET whatever -X
          said.
          """,
        .toggle {
          let before = $0.operation.request.redirects
          if $1, before.follows, !before.resetsCustomMethod, !before.trustsEveryOrigin,
            !$0.operation.hasDefault("location")
          {
            $0.operation.warnings.append("--follow replaces --location")
          }
          $0.operation.request.redirects.follows = $1
          $0.operation.request.redirects.resetsCustomMethod = $1
        }),
      Option(
        "location-trusted", "Like -L, and send credentials to every host", categories: [.auth],
        .toggle {
          $0.operation.request.redirects.follows = $1
          $0.operation.request.redirects.trustsEveryOrigin = $1
        }),
      Option(
        "max-redirs", "Follow at most this many (default 50; -1: any)",
        .value("num") { $0.operation.request.redirects.limit = try $1.integer(in: -1...Int.max) }),
      Option(
        "post301", "Keep a POST after a 301", categories: [.post],
        .keepsPost(on: 301)),
      Option(
        "post302", "Keep a POST after a 302", categories: [.post],
        .keepsPost(on: 302)),
      Option(
        "post303", "Keep a POST after a 303", categories: [.post],
        .keepsPost(on: 303)),
      Option(
        "proto-redir", "Allow only these schemes in a redirect", categories: [.connection, .curl],
        .value("protocols") { $0.operation.request.redirects.schemes = try $1.schemes() }),
    ])
}

extension Option.Action {
  fileprivate static func httpVersion(_ version: some BinaryInteger & Sendable) -> Self {
    .trigger {
      $0.set(CurlOption(CURLOPT_HTTP_VERSION, Int(version)))
      $0.operation.request.chosenHTTPVersion = Int(version)
    }
  }

  fileprivate static func keepsPost(on status: Int) -> Self {
    .toggle { settings, keeps in
      settings.operation.request.redirects.keepsPostOn.remove(status)
      if keeps { settings.operation.request.redirects.keepsPostOn.insert(status) }
    }
  }
}

extension Option.Argument {
  /// The header lines of `-H VALUE` or `-H @FILE`.
  func headerLines(warn: (String) -> Void) throws(Failure) -> [Bytes] {
    let lines =
      switch self {
      case .text(let text): [try text.oneLine()]
      case .file(let path, let text): try HeaderFile.lines(in: text, at: path, warn: warn)
      }
    // libcurl 7.88 removes this header only if it is spelled so.
    return lines.map { $0.equalsIgnoringCase("Host:") ? "Host:" : $0 }
  }
}
