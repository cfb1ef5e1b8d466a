extension OptionGroup {
  static let cookies = OptionGroup(
    name: "cookie", title: "Cookies", role: .request, categories: [.http],
    options: [
      Option(
        "cookie", short: "b", "Send name=value, or the cookies in a file",
        detail: """
          A value that holds = is sent as it is. Any other names a file in the Netscape format or of
          Set-Cookie lines; cookies that servers set are then kept for the rest of the run. The file
          is not written: that is -c.
          """,
        .value(.path("data|file")) { settings, text in
          if text.includes("="), !text.hasPrefix("@") {
            settings.operation.cookies.append(try text.oneLine())
          } else {
            settings.operation.cookieFiles.append(text.removingPrefix("@") ?? text)
          }
        }),
      Option(
        "cookie-jar", short: "c", "Save all cookies in this file afterwards",
        detail: """
          The format is Netscape's, which -b reads. - is standard output. If -b has read the same
          file, this run's changes are merged into it, so parallel runs can share a jar. A jar that
          cannot be written exits 23.
          """, role: .output,
        .value(.outputFile) { $0.operation.cookieJar = try $1.nonEmpty() }),
      Option(
        "junk-session-cookies", short: "j", "Skip the session cookies in a file",
        .toggle { $0.operation.dropsSessionCookies = $1 }),
    ])

  static let caching = OptionGroup(
    name: "cache", title: "HTTP caching", role: .request, categories: [.http],
    options: [
      Option(
        "http-cache", "Keep replies in this directory, and reuse them",
        detail: """
          A private cache for GET, after RFC 9111. A fresh reply is served with no lookup and no \
          connection, and a stale one is revalidated. Requests that differ in credentials, cookies \
          or trust share nothing. %{http_cache} gives hit, revalidated, stale, miss or bypass. An \
          empty name turns the cache off.
          """,
        rule: { settings, _ in
          let options = settings.operation.diagnostics
          if settings.isDownloading { return .idle("by --download, which keeps the file itself") }
          guard options.repeatsRequest, settings.operation.request.httpCache != nil else {
            return nil
          }
          return .refused("\(options.modeFlag) measures the server, and not a cache")
        },
        .value(.directory) { $0.operation.request.httpCache = $1.isEmpty ? nil : $1 }),
      Option(
        "time-cond", short: "z", "Fetch only if changed since this date or file",
        detail: """
          Give a date, or a file whose modification time is meant. A leading - turns the condition
          around, to not changed since.
          """,
        .value(.path("date|file")) { $0.operation.timeCondition = $1 }),
      Option(
        "etag-save", "Save the reply's ETag in this file",
        detail: """
          The tag is saved only if the transfer and its checks succeed. Like --etag-compare, it
          takes one URL, so put --next between several.
          """, role: .output, rule: takesOneURL,
        .value(.outputFile) { $0.operation.output.etagFile = try $1.nonEmpty() }),
      Option(
        "etag-compare", "Fetch only if the ETag differs from this file's",
        detail: """
          A missing file counts as no ETag, so one command serves the first run and later ones:

            --etag-compare tag --etag-save tag -o feed.xml
          """, rule: takesOneURL,
        .value(.file) { $0.operation.etagToCompare = try $1.nonEmpty() }),
      Option(
        "hsts", "Keep HSTS hosts in this file, and obey it",
        detail: """
          An http URL of a listed host is fetched by https. An empty name keeps the list for this
          run only.
          """,
        .value(.outputFile) { $0.operation.hstsFile = $1 }),
      Option(
        "alt-svc", "Keep Alt-Svc entries in this file, and use them",
        detail: """
          An alternative's host is resolved like any other, and must show the URL's certificate.
          """, traits: .decidesAddress,
        .value(.outputFile) { $0.operation.request.altSvcFile = $1 }),
    ])

  /// One file holds one tag, which would be sent for every URL.
  @Sendable private static func takesOneURL(_ settings: Settings, _: Flag) -> Option.Verdict? {
    let operation = settings.operation
    let isGlob =
      operation.expandsGlobs && !operation.isListed(urlAt: 0)
      && (try? Glob(operation.urls.first ?? ""))?.count ?? 1 > 1
    guard operation.urls.count > 1 || isGlob else { return nil }
    return .refused("it works with one URL only; put --next between URLs")
  }
}
