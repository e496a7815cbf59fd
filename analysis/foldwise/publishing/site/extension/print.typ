#show figure: set block(spacing: 1.8em)

// Typst would let a table that is too long or too wide run off the page.
#show figure.where(kind: "quarto-float-tbl"): it => {
  set block(breakable: true)
  show figure.caption: caption => block(sticky: true, breakable: false, caption)
  it
}

// So would a callout that is taller than a page.
#show block.where(breakable: false, width: 100%): it => layout(room => {
  let is-long = measure(it, width: room.width).height > room.height
  if is-long { block(width: 100%, fill: it.fill, stroke: it.stroke, it.body) } else { it }
})

// A picture leaves room on its page for a caption.
#let fw-figure(svg, alt) = layout(room => {
  let picture = image.with(bytes(svg), alt: alt)
  let is-tall = measure(picture(), width: room.width).height > 0.88 * room.height
  align(center, if is-tall { picture(height: 0.88 * room.height) } else { picture() })
})

// `letters` is the width of the table when every cell wraps as tightly as it can.
#let fw-table(key, letters, columns, body) = layout(room => {
  let size = calc.min(9pt, (room.width - columns * 8pt) / (letters * 0.52))
  assert(size >= 5pt, message: "foldwise: The table '" + key + "' is too wide for the page. Give it fewer columns, or put it in a .landscape div.")
  set text(size: size, hyphenate: false)
  set par(justify: false, leading: 0.45em)
  set table(inset: (x: 4pt, y: 3.5pt))
  show table.cell.where(y: 0): set text(weight: "bold")
  let is-long = measure(body, width: room.width).height > room.height / 2
  align(center, block(breakable: is-long, stroke: (y: 0.7pt), body))
})
