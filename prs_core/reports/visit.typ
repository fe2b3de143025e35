// The layout of the printed report. `pdf.py` supplies all of its content, as JSON.
#let report = json(bytes(sys.inputs.content))
#let (blue, grey, pale, amber) = ("#1B4F7C", "#555E6A", "#EEF3F8", "#FFF3DC").map(rgb)
#let margin = (x: 18mm, top: 22mm, bottom: 18mm)

#set document(title: "Breast cancer risk assessment")
#set text(size: 10pt, lang: "en", ligatures: false, hyphenate: false)
#set par(leading: 0.55em, spacing: 0.8em)
#set list(spacing: 0.6em)
#set page(
  paper: report.paper,
  margin: margin,
  header: text(9.5pt, grid(
    columns: (1fr, auto),
    column-gutter: 1em,
    [*#report.label*, age #report.age #if report.synthetic [· *Synthetic example*]],
    [Assessed #report.date],
  )),
  footer: context text(8.5pt, grey)[
    #report.notice #h(1fr) Page #counter(page).display() of #counter(page).final().first()
  ],
)
#show heading: set text(fill: blue)
#show heading: set block(above: 1.2em, below: 0.6em)
#show heading.where(level: 1): set text(18pt)
#show heading.where(level: 2): set text(12.5pt)
#show heading.where(level: 3): set text(10.5pt)

#let callout(fill, body) = block(fill: fill, inset: 9pt, radius: 3pt, width: 100%, body)
#let whole = block.with(breakable: false, above: 1.6em, width: 100%)
#let small(body) = text(9pt, grey, body)
#let picture(svg, alt, ..size) = image(bytes(svg), format: "svg", alt: alt, ..size)
#let ruled = table.with(
  stroke: (_, row) => (bottom: 0.4pt + luma(200)),
  inset: (x: 4pt, y: 3.5pt),
)
#let rows(entries, columns: auto) = if entries.len() > 0 {
  set text(9pt)
  ruled(
    columns: if columns == auto { (1fr,) * entries.first().len() } else { columns },
    fill: (_, row) => if row == 0 { pale },
    table.header(..entries.first().keys().map(strong)),
    ..entries.map(entry => entry.values()).flatten().map(cell => table.cell(
      breakable: false,
      if cell == "Met" { strong(cell) } else { cell },
    )),
  )
}
#let facts(pairs, columns) = text(9pt, ruled(
  columns: columns,
  inset: (x: 4pt, y: 3pt),
  ..pairs.map(((label, value)) => (
    text(grey, label),
    if value == "Unknown" { highlight(fill: amber, emph(value)) } else { value },
  )).flatten(),
))

// The patient's page
#let patient = report.patient
#let her-page(icon-width, size, curve-height) = [
  #set text(size)
  = Your breast cancer risk
  #if patient.first.len() > 0 { callout(amber, text(11pt, patient.first.join(" "))) }
  #callout(pale, text(13pt, patient.sentence))
  #if patient.figures != none [
    #grid(columns: (1fr, 1fr), column-gutter: 8mm, ..patient.figures.icons.map(icons => [
      #let count = if icons.count > 0 [#icons.count] else [fewer than 1]
      *#icons.title: #count of 1,000*
      #picture(icons.svg, icons.title + ": " + str(icons.count) + " of 1,000 marked", width: icon-width)
    ]))
    == Your risk over the years
    Of 1,000 women, how many will have developed breast cancer by each age.
    #block(height: curve-height, picture(
      patient.figures.curve,
      "Your risk from today, beside the average woman's",
      width: 100%,
      height: 100%,
      fit: "contain",
    ))
    == How sure is this?
    #list(..patient.figures.how_sure)
  ]
  #if patient.family.len() > 0 [
    == Your family history
    #patient.family.join(" ")
  ]
  #if patient.score.len() > 0 [
    == Your polygenic score
    #patient.score.join(" ")
  ]
  #if patient.topics.len() > 0 [
    == Topics to discuss with your counselor
    #patient.topics.join(" · ")
  ]
  #if patient.limits.len() > 0 [
    == Keep in mind
    #patient.limits.join(" ")
  ]
]
// The curve takes the height that is left, so that her part is always one page. On a crowded
// page the icons, and then the text, give way until the curve can be read.
#context {
  let (width, height) = (page.width - 2 * margin.x, page.height - margin.top - margin.bottom)
  let fits(sizes) = measure(her-page(..sizes, 46mm), width: width).height <= height
  let roomy = ((100%, 10pt), (85%, 10pt), (85%, 9.5pt), (75%, 9pt)).find(fits)
  her-page(..if roomy == none { (65%, 9pt) } else { roomy }, 1fr)
}

// The clinician's pages
#pagebreak()
#let models = report.models
= For the clinician
#for alert in models.alerts { callout(amber, strong(alert)) }
#callout(pale)[
  #text(11.5pt, strong(models.headline))
  #if models.details.len() > 0 { list(..models.details) }
]
#models.findings.map(((label, value)) => [#label: *#value*]).join([ · ])

#if models.rows.len() > 0 [
  == Risk of invasive breast cancer, from age #report.age
  #let widest = calc.max(models.threshold, ..models.bars.map(bar => (
    calc.max(bar.risk, bar.average, ..bar.range)
  )))
  #let at(risk) = risk / widest * 97%
  #block(breakable: false)[
    #text(9pt, grid(
      columns: (auto, 1fr, auto),
      column-gutter: 8pt,
      align: horizon,
      ..models.bars.map(bar => (
        bar.label,
        box(width: 100%, height: 12pt, {
          place(horizon, rect(width: at(bar.risk), height: 8pt, fill: rgb(bar.colour)))
          if bar.range.len() > 0 {
            let (low, high) = bar.range
            place(horizon, dx: at(low), line(length: at(high - low), stroke: 0.8pt))
          }
          place(horizon, dx: at(bar.average) - 2pt, rotate(45deg, square(
            size: 4pt, fill: white, stroke: 0.7pt,
          )))
          place(top, dx: at(models.threshold), line(
            angle: 90deg, length: 12pt, stroke: (dash: "densely-dashed", thickness: 0.8pt),
          ))
        }),
        bar.text,
      )).flatten(),
    ))
    #small[Bars: 5-year risk. Diamonds: the average. Dashed line:
      #models.threshold_text.
      #if models.ranged [Thin lines, and brackets below: the 95% range from variants not read.]]
  ]
  #rows(models.rows, columns: (1.2fr, 1.2fr, 0.6fr, 1fr, 1.2fr, 1.2fr))
  #small(models.key)
]
#set list(spacing: 0.5em)
#if models.refusals.len() > 0 [
  === Models that give no number
  #text(9pt, list(..models.refusals))
]
#if models.caveats.len() > 0 [
  === Assumptions and cautions
  #text(9pt, list(..models.caveats))
]

#whole[
  == History used
  #let half = calc.ceil(report.inputs.len() / 2)
  #grid(
    columns: (1.4fr, 1fr),
    column-gutter: 6mm,
    ..report.inputs.chunks(half).map(pairs => facts(pairs, (auto, 1fr))),
  )
]

#whole(above: 1.2em, small(report.versions))

#if models.drivers.len() > 0 { whole[
  == What drives her risk
  #rows(models.drivers, columns: (3fr, 1.8fr) + (1.1fr,) * (models.drivers.first().len() - 2))
  #small(models.drivers_key)
] }
#if models.questions.len() > 0 { whole[
  == What her unknown answers could change under #models.explained
  #rows(models.questions)
] }

#if report.family != none { whole[
  == Family
  #list(..report.family.lines)
  #layout(room => {
    let drawing = picture.with(report.family.svg, "Her pedigree")
    let size = measure(drawing())
    let scale = calc.min(1, room.width / size.width, 170mm / size.height)
    align(center, drawing(width: size.width * scale))
  })
] }

#if report.score != none { whole[
  == Polygenic score
  #facts(report.score, (auto, 1fr))
  #small(report.score_cautions)
] }

#let guidelines = report.guidelines
== Guideline rules (#guidelines.region)
#block(sticky: true, small(guidelines.lead))
#for decision in guidelines.decisions { whole(above: 1.2em)[
  === #decision.title
  #rows(decision.rows, columns: (auto, 1.1fr, auto, 1fr))
  #small(decision.notes.join(" "))
] }
#if guidelines.drugs.len() > 0 { whole[
  == Medication, from her risk under #models.explained
  #rows(guidelines.drugs, columns: (1.2fr, 1.1fr, 2.6fr, 1.6fr))
  #small(guidelines.drug_caveat)
] }

#if sys.inputs.unprintable != "" {
  callout(amber)[The report's fonts lack some characters, which are printed as their Unicode
    numbers: #sys.inputs.unprintable.]
}
