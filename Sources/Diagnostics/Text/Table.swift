/// Columns that fit the page. Where they would not, a long first cell gets a line to itself.
struct Table {
  enum Alignment { case left, right }

  enum Row {
    case cells([Span])
    case text(String, Span.Style, indent: Int)
  }

  let alignments: [Alignment]
  /// The first has the titles.
  private(set) var rows: [Row] = []

  init(_ columns: [(title: String, alignment: Alignment)]) {
    alignments = columns.map(\.alignment)
    add(columns.map { Span($0.title, .faint) })
  }

  mutating func add(_ cells: [Span]) { rows.append(.cells(cells)) }

  /// A paragraph across all columns.
  mutating func add(_ text: String, _ style: Span.Style = .plain, indent: Int = 0) {
    rows.append(.text(text, style, indent: indent))
  }

  func write(to page: inout TextLayout) {
    let grid = rows.compactMap { if case .cells(let cells) = $0 { cells } else { nil } }
    var widths = alignments.indices.map { column in grid.map { $0[column].text.columns }.max() ?? 0
    }
    func room(gap: Int) -> Int { Page.width - widths.dropFirst().reduce(0) { $0 + gap + $1 } }
    let gap = widths[0] > room(gap: 2) && widths[0] <= room(gap: 1) ? 1 : 2
    widths[0] = grid.map { $0[0].text.columns }.filter { $0 <= room(gap: gap) }.max() ?? 0
    for row in rows {
      switch row {
      case .text(let text, let style, let indent): page.add(text, style, indent: indent)
      case .cells(var cells):
        if cells[0].text.columns > widths[0] {
          let indent = cells[0].text.prefix { $0 == " " }.count
          page.add(cells[0].text, cells[0].style, indent: indent)
          cells[0] = Span("")
        }
        page.add(line: cells.indices.flatMap { place(cells[$0], in: $0, widths[$0], gap: gap) })
      }
    }
  }

  private func place(_ cell: Span, in column: Int, _ width: Int, gap: Int) -> [Span] {
    let padding = Span(.spaces(width - cell.text.columns))
    return [Span(.spaces(column == 0 ? 0 : gap))]
      + (alignments[column] == .left ? [cell, padding] : [padding, cell])
  }
}
