import Foundation
import Lab

let freshForAnHour = "Cache-Control: max-age=3600"

extension Client {
  /// Fetches through the HTTP cache in `store`. The output ends with `|` and `%{http_cache}`.
  func cached(_ arguments: any Arguments...) throws -> Outcome {
    try fetch("--http-cache", "store", "-w", "|%{http_cache}", arguments.flatMap(\.rawArguments))
  }

  /// What the HTTP cache did.
  func cacheUse(_ arguments: any Arguments...) throws -> String {
    let outcome = try cached(arguments.flatMap(\.rawArguments))
    return outcome.code == 0 ? outcome.out.components(separatedBy: "|").last ?? "" : "\(outcome)"
  }

  var storedReplies: [String] { home.files(under: "store").filter { $0.hasSuffix(".ipcurl") } }
  var cacheDrafts: [String] { home.files(under: "store").filter { $0.hasSuffix(".tmp") } }
}

extension WebServer {
  /// Answers `body` with these headers and an ETag, and a request for that tag with a 304.
  static func tagged(_ headers: String...) throws -> WebServer {
    try WebServer(tls: .valid) {
      .text(
        "body", status: $0["If-None-Match"] == "\"1\"" ? 304 : 200,
        headers: headers + ["ETag: \"1\""])
    }
  }
}

func httpDate(secondsFromNow offset: TimeInterval) -> String {
  let formatter = DateFormatter()
  formatter.locale = Locale(identifier: "en_US_POSIX")
  formatter.timeZone = TimeZone(secondsFromGMT: 0)
  formatter.dateFormat = "EEE, dd MMM yyyy HH:mm:ss 'GMT'"
  return formatter.string(from: Date() + offset)
}
