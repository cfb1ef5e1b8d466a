import Base

/// Sets the manual for a terminal or a pager.
struct PlainText {
  let width: Int

  func text(of blocks: [Block]) -> String {
    lines(of: blocks, indent: 0).map { $0 + "\n" }.joined()
  }

  private func lines(of blocks: [Block], indent: Int) -> [String] {
    Array(blocks.map { lines(of: $0, indent: indent) }.joined(separator: [""]))
  }

  private func lines(of block: Block, indent: Int) -> [String] {
    let margin = "".padded(right: indent)
    func wrapped(_ text: String) -> [String] {
      text.wrapped(to: width - indent).map { margin + $0 }
    }
    return switch block {
    case .section(let title, let body): [title.uppercased()] + lines(of: body, indent: indent + 4)
    case .subsection(let title, let body): ["  " + title, ""] + lines(of: body, indent: indent)
    case .paragraph(let text): wrapped(text)
    case .example(let lines): lines.map { margin + "  " + $0 }
    case .term(let name, let body): wrapped(name) + lines(of: body, indent: indent + 4)
    }
  }
}
