import Base

/// `--max-filesize`. libcurl 7.88 would apply it to a redirect's body too, and not to a body that is chunked
/// or compressed.
extension RequestOptions {
  package func refusesBody(ofSize size: Int) -> Bool { maxFileSize > 0 && size > maxFileSize }

  /// Only a body that would be output counts.
  func refusesBody(announcedIn head: ResponseHead) -> Bool {
    let isLeftOut =
      [204, 304].contains(head.status) || (failsOnErrorStatus && head.status >= 400)
      || (negotiatesLogin && [401, 407].contains(head.status))
    guard ignoresContentLength != true, !isLeftOut,
      head.headers.values("Transfer-Encoding").isEmpty,
      let length = head.headers.values("Content-Length").last, !length.isEmpty,
      length.allSatisfy(\.isDigit)
    else { return false }
    return refusesBody(ofSize: length.wholeNumber ?? .max)
  }
}

extension Failure {
  package static var tooLarge: Failure { Failure(.fileTooLarge, "Maximum file size exceeded") }
}
