import Base
import IPDirect

extension TransferResult {
  /// `showsFailure` is false where the error line already names the failure.
  func page(showsFailure: Bool) -> Page {
    var page = Page()
    Waterfall(record).write(to: &page)
    for header in headers { page.add(header.description, indent: 2) }
    if showsFailure { addFailure(to: &page) }
    page.add(checks)
    return page
  }

  /// The page without the times.
  func shortPage(showsFailure: Bool) -> Page {
    var page = Page()
    page.add(record.title, .strong)
    for header in headers { page.add(header.description, indent: 2) }
    if showsFailure { addFailure(to: &page) }
    page.add(checks)
    return page
  }

  private func addFailure(to page: inout Page) {
    guard let failure = transferFailure else { return }
    page.add("(\(failure.code.rawValue)) \(failure.message)", label: Span("FAIL", .bad))
  }
}
