// Sets the blocks of blocks.py. Their text is only ever shown, never evaluated.
#let data = json(bytes(sys.inputs.data))
#let east = "Noto Sans CJK " + (ja: "JP", ko: "KR").at(data.language, default: "SC")
#let is-east = data.language in ("zh", "ja", "ko")
#let latin = if is-east { (name: "Libertinus Serif", covers: "latin-in-cjk") } else { "Libertinus Serif" }

#set document(title: if data.title != "" { data.title })
#set page(paper: "a4", margin: 25mm, footer: context if counter(page).final().first() > 1 {
  align(center, text(9pt, counter(page).display()))
})
#set text(font: (latin, east, "Libertinus Serif"), size: if is-east { 10.5pt } else { 11.5pt }, lang: data.language)
#set par(leading: if is-east { 0.95em } else { 0.7em }, spacing: if is-east { 1.5em } else { 1.25em })
#show raw: set text(font: ("DejaVu Sans Mono", east))
#show heading: set block(above: 1.6em, below: 1em)
#show link: set text(rgb("#1a55a5"))

// The font for Chinese has one weight, so an outline makes it bold.
#let heavy(body) = {
  show regex("[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]+"): set text(weight: "regular", stroke: 0.028em)
  body
}
// A word that is wider than its line may break anywhere.
#let breakable(words) = {
  show regex("[!-~]{28,}"): word => word.text.clusters().map(box).join()
  words
}
#let looks = (strong: body => text(weight: "bold", heavy(body)), em: emph, u: underline, s: strike, sup: super, sub: sub)

#let inline(spans) = for span in spans {
  let body = if span.note > 0 {
    footnote(inline(data.notes.at(span.note - 1).spans))
  } else if span.address != "" {
    link(span.address, span.text)
  } else if "code" in span.looks {
    raw(span.text)
  } else {
    breakable(text(span.text))
  }
  for look in span.looks.filter(look => look in looks) { body = looks.at(look)(body) }
  body
}

#let side(it) = (center: center, right: right).at(it.align, default: start)

#let blocks(all) = for it in all {
  if it.tag.match(regex("h\d")) != none {
    align(side(it), heading(level: int(it.tag.last()), heavy([#inline(it.spans)])))
  } else if it.tag == "p" {
    align(side(it), par([#h(it.indent * 1pt)#inline(it.spans)]))
  } else if it.tag == "pre" {
    block(fill: luma(245), inset: 8pt, width: 100%, raw(it.spans.first().text, block: true))
  } else if it.tag == "hr" {
    line(length: 100%, stroke: 0.5pt + gray)
  } else if it.tag == "blockquote" {
    block(stroke: (left: 2pt + luma(200)), inset: (left: 10pt, y: 3pt), blocks(it.children))
  } else if it.tag in ("ul", "ol") {
    let body(item) = [#inline(item.spans)#blocks(item.children)]
    if it.tag == "ul" {
      list(indent: 0.6em, ..it.children.map(body))
    } else {
      enum(indent: 0.6em, ..it.children.map(item => enum.item(item.number, body(item))))
    }
  } else if it.tag == "img" {
    image(bytes(it.picture), format: "svg", width: 100%)
  } else if it.tag == "table" {
    let rows = it.children.map(part => part.children).flatten()
    let cells(row) = row.children.map(cell => table.cell(align: side(cell), [#inline(cell.spans)]))
    set text(if it.shares.len() > 7 { 0.7em } else { 0.92em })
    table(
      columns: it.shares.map(share => share * 1fr),
      stroke: 0.5pt + luma(170),
      inset: 6pt,
      fill: (_, row) => if row == 0 { luma(242) },
      table.header(..cells(rows.first())),
      ..rows.slice(1).map(cells).flatten(),
    )
  }
}

#blocks(data.blocks)
