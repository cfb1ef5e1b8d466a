extension TransferResult {
  /// `showsFailure` is false where the error line already names the failure.
  func page(showsTimes: Bool = true, showsFailure: Bool) -> Page {
    var page = Page()
    showsTimes ? Waterfall(record: record).write(to: &page) : page.add(heading: record.title)
    for header in headers { page.add(header.description, indent: 2) }
    if showsFailure, let failure = transferFailure {
      page.add(failure.summary, label: Span("FAIL", .bad))
      for detail in failure.details { page.add(detail, .faint, indent: 5) }
    }
    page.add(checks)
    for note in notes { page.add(note: note) }
    return page
  }
}
