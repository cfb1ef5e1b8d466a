extension String {
  /// ipcurl's output, with a placeholder for each figure that differs from one run to the next.
  var withoutVaryingFigures: String {
    // The widths of columns follow the times in them.
    var text = replacing(#/ +/#, with: " ")
    text.replace(/\|[ #.=O-]+\|/, with: "|CHART|")
    // In a probe's row, the speed comes before the status and the body's digest.
    text.replace(#/[\d.]+[KM]? (\d{3} [0-9a-f]{6}) /#) { "SPEED \($0.1) " }
    text.replace(#/ (89|90)d /#, with: " DAYS ")
    // A measured time has one decimal. So have a budget and a retry's delay, which do not vary.
    text.replace(/( at most| retry in)? \d+\.\d(?=\s)/) { $0.1 == nil ? " TIME" : $0.0 }
    return text
  }
}
