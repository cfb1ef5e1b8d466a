import Base

extension OptionGroup {
  static let cookies = OptionGroup(
    name: "cookie", title: "Cookies",
    options: [
      Option(
        "cookie", "b", "Send name=value, or the cookies in a file",
        .value("data|file") { settings, text in
          if text.includes("="), !text.hasPrefix("@") {
            settings.operation.cookies.append(try text.oneLine())
          } else {
            settings.operation.cookieFiles.append(text.removingPrefix("@") ?? text)
          }
        }),
      Option(
        "cookie-jar", "c", "Save all cookies in this file afterwards",
        .value("file") { $0.operation.cookieJar = try $1.nonEmpty() }),
      Option(
        "junk-session-cookies", "j", "Skip the session cookies in a file",
        .toggle { $0.operation.dropsSessionCookies = $1 }),
    ])

  static let caching = OptionGroup(
    name: "cache", title: "HTTP caching",
    options: [
      Option(
        "time-cond", "z", "Fetch only if changed since this date or file",
        .value("time") { $0.operation.timeCondition = $1 }),
      Option(
        "etag-save", "Save the reply's ETag in this file",
        .value("file") { $0.operation.output.etagFile = try $1.nonEmpty() }),
      Option(
        "etag-compare", "Fetch only if the ETag differs from this file's",
        .value("file") { $0.operation.etagToCompare = try $1.nonEmpty() }),
      Option(
        "hsts", "Keep HSTS hosts in this file, and obey it",
        .value("file") { $0.operation.hstsFile = $1 }),
      Option(
        "alt-svc", "Keep Alt-Svc entries in this file, and use them",
        .value("file") { $0.operation.request.altSvcFile = $1 }),
    ])
}
