// A chart for print. A point is its share of the labels' axis, its value and its series.
#let chart = json(bytes(sys.inputs.data))
#set page(width: auto, height: auto, margin: 10pt, fill: white)
#set text(font: "Noto Sans CJK SC", size: 8pt, fill: luma(60))

#let palette = (
  "#4c78a8", "#f58518", "#e45756", "#72b7b2", "#54a24b",
  "#eeca3b", "#b279a2", "#ff9da6", "#9d755d", "#bab0ac",
).map(rgb)
#let colour(n) = palette.at(calc.rem(n, 10)).lighten(if n < 10 { 0% } else { 50% })
#let legend(names) = for (n, name) in names.enumerate() {
  box(box(square(size: 6pt, fill: colour(n))) + h(3pt) + name + h(10pt)) + " "
}

#let pie() = {
  let (radius, from, whole) = (90pt, -90deg, chart.points.map(p => p.at(1)).sum())
  block(width: 2 * radius, height: 2 * radius, for (n, (_, value, _)) in chart.points.enumerate() {
    let sweep = if whole > 0 { 360deg * value / whole } else { 0deg }
    let arc = range(61).map(step => from + sweep * step / 60)
    let rim = arc.map(angle => (radius * (1 + calc.cos(angle)), radius * (1 + calc.sin(angle))))
    place(top + left, polygon(fill: colour(n), stroke: white + 0.5pt, (radius, radius), ..rim))
    from += sweep
  })
  legend(chart.x_ticks.map(tick => tick.at(1)))
}

#let plot() = context {
  let down = chart.lies_down
  let (low, high) = (chart.y_ticks.first().at(0), chart.y_ticks.last().at(0))
  let widest(ticks) = calc.max(..ticks.map(tick => measure(tick.at(1)).width))
  let gutter = widest(if down { chart.x_ticks } else { chart.y_ticks }) + 5pt
  let wide = 390pt - gutter
  let tall = if down { calc.max(120pt, calc.min(600pt, 14pt * chart.points.len())) } else { 190pt }
  let at(share, value) = {
    let rise = (value - low) / (high - low)
    if down { (gutter + wide * rise, tall * share) } else { (gutter + wide * share, tall * (1 - rise)) }
  }
  let put((x, y), body) = place(top + left, dx: x, dy: y, body)
  let beside((_, y), name) = put((0pt, y - 3pt), box(width: gutter - 5pt, align(right, name)))
  let under((x, _), name) = put((x - 80pt, tall + 5pt), box(width: 160pt, align(center, name)))
  align(left, if down { none } else { chart.y_title })
  block(width: 410pt, height: tall + 12pt, {
    for (value, name) in chart.y_ticks {
      let stroke = 0.5pt + luma(if value == 0 { 120 } else { 220 })
      place(top + left, line(start: at(0, value), end: at(1, value), stroke: stroke))
      if down { under(at(0, value), name) } else { beside(at(0, value), name) }
    }
    let (last, room) = (-1, (widest(chart.x_ticks) + 6pt) / wide)
    for (share, name) in chart.x_ticks {
      if down { beside(at(share, low), name) } else if share - last >= room {
        under(at(share, low), name)
        last = share
      }
    }
    let bar = 0.8 / chart.x_ticks.len() / chart.series.len()
    for n in range(chart.series.len()) {
      let own = chart.points.filter(p => p.at(2) == n)
      let spots = own.map(p => at(p.at(0), p.at(1)))
      if chart.kind == "line" {
        place(top + left, curve(stroke: colour(n) + 1.5pt, curve.move(spots.first()), ..spots.map(curve.line)))
      }
      for ((share, value, _), (x, y)) in own.zip(spots) {
        let edge = share + bar * (n - chart.series.len() / 2)
        if chart.kind == "bar" {
          let corners = (at(edge, 0), at(edge, value), at(edge + bar, value), at(edge + bar, 0))
          place(top + left, polygon(fill: colour(n), ..corners))
        } else if chart.kind == "scatter" or own.len() < 60 {
          put((x - 2pt, y - 2pt), circle(radius: 2pt, fill: colour(n)))
        }
      }
    }
  })
  if down { chart.y_title } else { chart.x_title }
  parbreak()
  if chart.series != ("",) { legend(chart.series) }
}

#block(width: 410pt, align(center, {
  block(text(size: 11pt, weight: "bold", chart.title))
  if chart.kind == "pie" { pie() } else { plot() }
}))
